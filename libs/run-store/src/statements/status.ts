/** What a statement returns of the row `r`, to make a `RunNotice` of it. */
export const NOTICE_COLUMNS =
  'r.id, r.organization_id AS "organizationId", r.conversation_id AS "conversationId"';
