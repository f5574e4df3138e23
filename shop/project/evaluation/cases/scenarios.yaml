# Longer cases for the demo shop. docs/reference/evaluation.md describes the form.

- name: Find a shirt, choose a size and pay
  topic: buying
  labels: model-labelled
  turns:
    - prompt: have you got a flannel shirt
      calls:
        - {tool: products_list, arguments: {q: {$contains: flannel}}}
    - prompt: large, one of those
      calls:
        - {tool: cart_add, arguments: {variant: 11}}
      lookups: [products_retrieve]
    - prompt: that's everything, take it out of my credit
      calls:
        - {tool: orders_create, arguments: {payment: deposit}}
  state:
    - {tool: orders_retrieve, arguments: {id: 21}, result: {status: confirmed, lines: [{variant: 11}]}}
    - {tool: cart_retrieve, result: {lines: []}}

- name: Bought in one message, from the deposit
  topic: buying
  labels: model-labelled
  prompt: Buy me the slim card wallet and pay from my store credit
  calls:
    - {tool: cart_add, arguments: {variant: 172}}
    - {tool: orders_create, arguments: {payment: deposit}}
  lookups: [products_list]
  state:
    - {tool: deposit_retrieve, result: {balance: "966.00"}}

- name: Bought in one message, by bank transfer
  topic: buying
  labels: model-labelled
  prompt: I want the brass compass right now, I'll pay by bank transfer
  calls:
    - {tool: cart_add, arguments: {variant: 206}}
    - {tool: orders_create, arguments: {payment: bank_transfer}}
  lookups: [products_list]
  state:
    - {tool: orders_retrieve, arguments: {id: 21}, result: {status: unpaid}}

- name: Two products in one breath
  topic: buying
  labels: model-labelled
  prompt: the striped apron and the oak chopping board, both into the basket
  order: any
  calls:
    - {tool: cart_add, arguments: {variant: 188}}
    - {tool: cart_add, arguments: {variant: 185}}
  lookups: [products_list]
  state:
    - {tool: cart_retrieve, result: {lines: {$length: 2}}}

- name: A guest checks out
  topic: buying
  labels: model-labelled
  user: guest
  given:
    - {tool: cart_add, arguments: {variant: 193}}
  prompt: >-
    Ready to order, by bank transfer. I'm Demo Guest, guest@example.com,
    9 Pine Street, Austin, TX 73301, United States.
  calls:
    - tool: orders_create
      arguments: {payment: bank_transfer, email: guest@example.com, new_address: {postcode: "73301"}}
  state:
    - {tool: cart_retrieve, result: {lines: []}}

- name: More of what is in the cart
  topic: buying
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 193}}
  prompt: make that four candles rather than one
  calls:
    - {tool: cart_set_quantity | cart_add, arguments: {variant: 193}}
  lookups: [cart_retrieve]
  state:
    - {tool: cart_retrieve, result: {lines: [{variant: 193, quantity: 4}]}}

- name: One line leaves the cart
  topic: buying
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 193}}
    - {tool: cart_add, arguments: {variant: 92}}
  prompt: on second thoughts I don't need the scarf
  calls:
    - {tool: cart_remove | cart_set_quantity, arguments: {variant: 92}}
  lookups: [cart_retrieve]
  state:
    - {tool: cart_retrieve, result: {lines: {$length: 1}}}

- name: The full price, without buying
  topic: delivery
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 92}}
  prompt: before I commit, what does it come to all in, delivered?
  calls:
    - {tool: orders_quote}
  response: The total is 47.00.

- name: The best coupons go on the cart
  topic: coupons
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 207}}
  prompt: find the biggest discount I can get and put it on
  calls:
    - {tool: coupons_best}
    - {tool: cart_apply_coupons, arguments: {codes: [SAVE25]}}

- name: A question, and then the top-up
  topic: deposit
  labels: model-labelled
  turns:
    - prompt: I want to put some money on my account
      calls: []
      response: Asks for the amount.
    - prompt: 40, by bank transfer
      calls:
        - {tool: deposit_top_up, arguments: {amount: "40", payment: bank_transfer}}

- name: Another colour before it ships
  topic: refunds
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 89}}
    - {tool: orders_create, arguments: {payment: deposit}}
  prompt: oops, I just ordered the rust beanie but meant mustard
  calls:
    - {tool: orders_swap, arguments: {id: 21, items: [{variant: 91}]}}
  lookups: [orders_list, products_retrieve]
  state:
    - {tool: orders_retrieve, arguments: {id: 21}, result: {lines: [{variant: 91}]}}

- name: Cancelling gives the deposit back
  topic: refunds
  labels: model-labelled
  given:
    - {tool: cart_add, arguments: {variant: 170}}
    - {tool: orders_create, arguments: {payment: deposit}}
  turns:
    - prompt: has the duffel left your warehouse yet?
      calls:
        - {tool: orders_list}
    - prompt: good, then call it off
      calls:
        - {tool: orders_cancel, arguments: {id: 21}}
  state:
    - {tool: deposit_retrieve, result: {balance: "1000.00"}}

- name: Staff prepare and ship
  topic: staff
  labels: model-labelled
  user: owner@example.com
  turns:
    - prompt: which paid orders haven't gone out?
      calls:
        - {tool: staff_orders_list}
    - prompt: mark 19 as being packed, then send it with Demo Post, DP00000019
      calls:
        - {tool: staff_orders_prepare, arguments: {id: 19}}
        - {tool: staff_orders_ship, arguments: {id: 19, tracking_number: DP00000019}}
  state:
    - {tool: staff_orders_retrieve, arguments: {id: 19}, result: {status: shipped}}
