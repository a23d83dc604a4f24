export { Keyring } from './keyring';
export { KeysModule } from './keys.module';
export { type RotationResult, reseal, type SealedColumn } from './reseal';
export { listAllPublicKeys, keepPastKeys, SEALED_PAST_KEYS, loadTrustedKeys } from './past-keys';
