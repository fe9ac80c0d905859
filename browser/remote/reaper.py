"""A process that stops a remote browser if plait is killed before it can.

It reads the stop request from standard input, which closes only when plait is gone. When plait
stops the browser itself, it ends this process first.
"""

import json
import sys
import time


def main() -> None:
    order = json.load(sys.stdin.buffer)
    import httpx  # Not before it is needed: this process nearly always just waits.

    for pause in (0, 2, 10, 30):
        time.sleep(pause)
        try:
            reply = httpx.request(
                order["method"], order["url"], headers=order["headers"], json=order["body"]
            )
        except httpx.HTTPError:
            continue
        if reply.is_success or reply.status_code == 404:
            return


if __name__ == "__main__":
    main()
