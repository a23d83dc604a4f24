export { createModel, faultInBackend } from './create-model';
