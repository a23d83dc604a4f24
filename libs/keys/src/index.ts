export { Keyring } from './keyring';
export { KeysModule } from './keys.module';
export { type RotationResult, reseal, type SealedColumn } from './reseal';
export { allPublicKeys, keepPastKeys, SEALED_PAST_KEYS, trustedKeys } from './past-keys';
