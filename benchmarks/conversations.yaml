# Model-written conversations with the demo shop. A turn is a message, then the calls that a good
# model would make for it, one to a request. The offer was adjusted with all but "gifts" in view.
tuning:
  user: shopper
  turns:
    - [Hello]
    - [I'm after a shirt for work, {products_list: {q: shirt}}]
    - [Tell me more about the blue oxford, {products_retrieve: {id: 1}}]
    - ["What do the reviews say?", {reviews_list: {product: 1}}]
    - [I'll take it in a medium, {cart_add: {variant: 2}}]
    - ["Have you got any jeans?", {products_list: {q: jeans}}]
    - ["Which sizes do the selvedge ones come in?", {products_retrieve: {id: 14}}]
    - [Not for me then]
    - ["Are there any discount codes?", {coupons_list: {}}]
    - [Use WELCOME10, {cart_apply_coupons: {codes: [WELCOME10]}}]
    - [Make that two shirts, {cart_set_quantity: {variant: 2, quantity: 2}}]
    - ["How long does delivery take?", {policies_search: {q: delivery time}}]
    - ["OK, check out"]
    - ["Yes, from my deposit", {orders_create: {payment: deposit}}]
    - ["Where has my other order got to?", {orders_list: {}}, {orders_retrieve: {id: 17}}]
    - [I'd like to send back the vase from order 12, {orders_retrieve: {id: 12}}]
    - [It arrived chipped, {orders_return: {id: 12, items: [{line: 26}], reason: Chipped}}]
    - ["When will I get the money?", {policies_search: {q: refund time}}]
    - ["What's my balance now?", {deposit_retrieve: {}}]
    - ["Thanks, that's all"]
gifts:
  user: friend
  turns:
    - [Do you sell candles, {products_list: {q: candle}}]
    - [What about something for a keen cook, {products_list: {q: kitchen}}]
    - ["Is there an apron?", {products_list: {q: apron}}]
    - [Put the striped one in my basket, {cart_add: {variant: 188}}]
    - [And a chopping board, {products_list: {q: chopping board}}]
    - [Yes please, {cart_add: {variant: 185}}]
    - [Show me your notebooks, {products_list: {q: notebook}}]
    - ["What colours does the clothbound one come in?", {products_retrieve: {id: 58}}]
    - [Save it for later, {favourites_add: {product: 58}}]
    - ["Anything else like it?", {products_similar: {id: 58}}]
    - ["What have I got so far?", {cart_retrieve: {}}]
    - [Take the apron out after all, {cart_remove: {variant: 188}}]
    - ["Can it be returned if she doesn't like it?", {policies_search: {q: returns}}]
    - ["How can I pay?", {payment_options_list: {}}]
    - ["Which address do you have for me?", {addresses_list: {}}]
    - [That's right. Order it and use my credit, {orders_create: {payment: deposit}}]
    - [Great]
    - ["Could I have the invoice?", {invoices_list: {}}]
    - ["Sorry, she has one already. Cancel the order", {orders_cancel: {id: 21}}]
    - ["Is the money back?", {deposit_retrieve: {}}]
after-sales:
  user: customer3
  turns:
    - ["Hi, I need some help with my orders", {orders_list: {}}]
    - ["What's in number 19?", {orders_retrieve: {id: 19}}]
    - ["Has it left yet?"]
    - [I've moved and it needs to go somewhere else]
    - - 4 Birch Way, Salem, OR 97301, US. The name is Sam Reed
      - orders_change_address:
          id: 19
          new_address: {name: Sam Reed, line1: 4 Birch Way, city: Salem, region: OR, postcode: "97301", country: US}
    - - Save that to my address book as well
      - addresses_create: {name: Sam Reed, line1: 4 Birch Way, city: Salem, region: OR, postcode: "97301", country: US}
    - ["Now order 15. The shorts don't fit", {orders_retrieve: {id: 15}}]
    - ["Do you have them a size up?", {products_retrieve: {id: 15}}]
    - ["Would an exchange cost me anything?", {policies_search: {q: exchange cost}}]
    - ["Go ahead with the XL then", {orders_exchange: {id: 15, items: [{line: 35, variant: 84}]}}]
    - ["Where do I send the old pair?", {policies_search: {q: return address}}]
    - [I also need a rain jacket, {products_list: {q: rain jacket}}]
    - [Anything cheaper, {products_list: {q: jacket, sort: price}}]
    - ["Hm. An umbrella, maybe", {products_list: {q: umbrella}}]
    - ["Is it well reviewed?", {reviews_list: {product: 52}}]
    - [I'll think about it]
    - [Show my returns, {returns_list: {}}]
    - ["Which cards have I saved with you?", {saved_methods_list: {}}]
    - [Change the name on my account to Sam Reed, {account_update: {name: Sam Reed}}]
    - [Cheers]
