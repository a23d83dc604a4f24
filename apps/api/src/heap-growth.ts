import { setFlagsFromString } from 'node:v8';

// Where memory is plentiful, V8 lets the heap reach four times what is in use before it collects.
// This sets no limit. Import it first: a collection while modules load fixes when the next is due.
setFlagsFromString('--heap-growing-percent=50');
