export { Keyring } from './keyring';
export { KeysModule } from './keys.module';
