export { createModel, faultInBackend } from './create-model';
export { PROVIDER_ORIGINS } from './provider-origins';
