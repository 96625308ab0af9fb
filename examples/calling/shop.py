"""Calls the rules of shop.oath from Python, through the shared library that oath and Cargo build.

oath put shop.oath
oath build --lib --c invoice share -o shop
cargo build --release --manifest-path shop/Cargo.toml
python3 shop.py shop/target/release/libshop.so
"""

import ctypes
import json
import os
import sys
from typing import Any


class OathError(Exception):
    """An argument was wrong, or the function raised an error."""


class Shop:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(os.path.abspath(path))

    def call(self, function: str, **arguments: Any) -> Any:
        answer = ctypes.c_char_p()
        symbol = self.library[f"oath_shop_{function}"]
        status = symbol(json.dumps(arguments).encode(), ctypes.byref(answer))
        try:
            reply = json.loads(answer.value or b"null")
        finally:
            self.library.oath_shop_free(answer)
        if status != 0:
            raise OathError(f"{reply.get('path', function)}: {reply['message']}")
        return reply


def main() -> None:
    shop = Shop(sys.argv[1])
    lines = [{"sku": "tea", "cents": 450, "quantity": 3}]
    print(shop.call("invoice", order={"lines": lines, "coupon": {"PercentOff": 10}}))
    # An Int beyond 2^53 arrives as a string, and int() takes either form.
    print(int(shop.call("share", total=10**30, people=3)))
    for people in (0, "two"):
        try:
            shop.call("share", total=100, people=people)
        except OathError as error:
            print(error)


if __name__ == "__main__":
    main()
