import email
import email.policy
import re

import pytest
from aiosmtpd.controller import Controller

from tests.support.waiting import eventually, free_port


class Mailbox(list):
    def __init__(self):
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def key_sent_to(self, address, page):
        """Of the link to `page` in a letter."""
        pattern = re.compile(rf"/{page}#(\S+)")

        def keys():
            return [k for m in self if m["To"] == address for k in pattern.findall(m.get_content())]

        return eventually(keys)[-1]


@pytest.fixture(scope="session")
def mailbox():
    server = Controller(messages := Mailbox(), hostname="127.0.0.1", port=messages.port)
    server.start()
    yield messages
    server.stop()
