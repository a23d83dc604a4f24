# What the demo backend plays in place of a model.
scenes:
  - match: 'refund.*?(?<id>\b[a-z]-\d+)'
    steps:
      - call: getOrder
        args: { id: '{{match.id}}' }
        on_error: I cannot find order {{match.id}}.
      - say: Order {{result.id}} is a {{result.item}} for {{result.total}} dollars.
        call: refund
        args: { id: '{{result.id}}', amount: '{{result.total}}' }
        on_error: I have not refunded anything.
      - say: I refunded {{result.refunded}} dollars on order {{result.order}}.

fallback: I am a script, not a model. Try "Refund order A-1001".
