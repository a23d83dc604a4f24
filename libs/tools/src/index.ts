export { openToolbox } from './toolbox';
