from cart import Cart

WELCOME_GIFTS = ["sticker"]


def cart_for(is_new_customer):
    return Cart(WELCOME_GIFTS) if is_new_customer else Cart()
