# What the demo backend says and calls in place of a model. The first scene that matches is played.
scenes:
  # "Refund order A-1002", "refund $20 on A-1001", or just "refund"
  - match: '^(?=.*\brefund\b)(?=(?:.*?(?:\$|\brefund )(?<amount>\d+(?:\.\d+)?))?)(?=(?:.*?(?<id>\b[a-z]-\d+|(?<=order #?)\d+))?)'
    defaults: { id: A-1001 }
    steps:
      - call: get_order
        args: { id: '{{match.id}}' }
        on_error: 'I could not look that order up. {{result}}'
      - say: Order {{result.id}} is a {{result.item}}. I will ask for the refund.
        call: refund
        args: { id: '{{result.id}}', amount: '{{match.amount | result.total}}' }
        on_error: 'The refund did not go through. {{result}}'
      - say: I refunded {{result.amount}} dollars on order {{result.order}}.

  # "What about A-1003?"
  - match: '\b(?<id>[a-z]-\d+)'
    steps:
      - call: get_order
        args: { id: '{{match.id}}' }
        on_error: 'I could not look that order up. {{result}}'
      - say: >-
          Order {{result.id}} is a {{result.item}} for {{result.total}} dollars,
          with {{result.refunded}} dollars refunded so far.

fallback: I am a script, not a model. Try "Refund order A-1001".
