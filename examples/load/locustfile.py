"""Locust users who search, and read the best hit one time in four.

    locust -f examples/load/locustfile.py -H http://127.0.0.1:8765 --headless -u 50 -r 10 -t 30s

Point it at a daemon on `plait sim`. It stops at the first hit that is not marked as simulated.
"""

import os
import random
import sys

from locust import FastHttpUser, between, task

TOKEN = os.environ.get("PLAIT_TOKEN") or sys.exit("Set PLAIT_TOKEN to the daemon's token.")


class Agent(FastHttpUser):
    wait_time = between(0.5, 1.5)

    @task
    def look_something_up(self):
        result = self.call("/v1/search", query=f"tide tables {random.getrandbits(40)}")
        if not result or not result["hits"]:
            return
        best = result["hits"][0]
        if "[simulated]" not in best["title"]:
            print("The daemon's providers are real, so the test stops.", file=sys.stderr)
            self.environment.process_exit_code = 2
            self.environment.runner.quit()
        elif best["url"].startswith("http://127.0.0.1:") and random.random() < 0.25:
            self.call("/v1/fetch", url=best["url"])

    def call(self, path, **body):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        with self.client.post(path, json=body, headers=headers, catch_response=True) as reply:
            if reply.status_code == 200:
                return reply.json()
            reply.failure("shed" if reply.status_code == 503 else f"HTTP {reply.status_code}")
        return None
