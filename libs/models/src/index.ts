export { createModel } from './create-model';
