export { createModel, findBackendFault } from './create-model';
