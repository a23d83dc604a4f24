name: refunds
description: Looks up orders and refunds them
suggestions:
  - Refund order A-1001
  - Refund order A-1002
  - What about order A-1003?
prompt: |
  You handle refunds for a small shop. Look the order up first, then call refund.
  Refund the order's total unless the customer names an amount.
  People review the larger refunds, so do not ask for confirmation yourself.
  If a refund is declined, say so and do not try again. Keep your answers short.

executor:
  model: openai/gpt-5-mini

tools:
  get_order:
    type: function
    module: shop.ts
    export: getOrder
    description: Look up an order, and how much of it has been refunded
    effect: read
    parameters:
      type: object
      properties:
        id: { type: string, description: The order's number, examples: [A-1001] }
      required: [id]
      additionalProperties: false

  refund:
    type: function
    module: shop.ts
    description: Pay money back on an order
    effect: write
    approval:
      when: args.amount >= 100
      reason: Refund {{args.amount}} dollars on order {{args.id}}
      by: [role:owner, role:admin, group:finance]
    parameters:
      type: object
      properties:
        id: { type: string, description: The order's number }
        amount: { type: number, exclusiveMinimum: 0, description: In dollars }
      required: [id, amount]
      additionalProperties: false

rules:
  - name: large refunds
    tools: refund
    when: args.amount > 1000
    reason: Over 1,000 dollars, so two members of finance must agree
    by: group:finance
    quorum: 2
    not_requester: true
