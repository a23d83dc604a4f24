import { listHoldActions } from './actions';

const sent = { key: 'key' };

test.each([
  [{ kind: 'TOOL_CALL', editing: {} }, 'APPROVE EDIT DENY'],
  [{ kind: 'TOOL_CALL' }, 'APPROVE DENY'],
  [{ kind: 'REPEAT', editing: {} }, 'REPEAT EDIT DENY'],
  [{ kind: 'INPUT' }, 'APPROVE DENY'],
  [{ kind: 'QUESTION' }, 'ANSWER DECLINE'],
  [{ kind: 'IN_DOUBT', sent }, 'RECORD_RESULT RESEND LEAVE_UNKNOWN'],
  [{ kind: 'IN_DOUBT' }, 'RECORD_RESULT SEND DENY'],
  [{ kind: 'IN_DOUBT', sent, result: {} }, 'CONFIRM_RESULT LEAVE_UNKNOWN'],
])('a hold like %j offers %s', (hold, actions) => {
  expect(listHoldActions(hold).join(' ')).toBe(actions);
});
