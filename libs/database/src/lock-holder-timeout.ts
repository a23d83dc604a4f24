/** A process that freezes while it holds a lock must not hold up a takeover. */
export const LOCK_HOLDER_TIMEOUT = `set_config('idle_in_transaction_session_timeout', '5s', true)`;
