export { createModel } from './create-model';
export { PROVIDER_ORIGINS } from './provider-origins';
