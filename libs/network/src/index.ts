export { isClearlyBlocked } from './clearly-blocked';
export { guardedNetwork } from './guarded-network';
export { type Network, OPEN_NETWORK } from './network';
