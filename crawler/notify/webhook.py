"""Posting a notice as JSON, signed as Standard Webhooks lays down."""

import base64
import hmac
import time

import orjson
from msgspec.structs import asdict

from crawler.model.failure import Cause, Failure
from crawler.model.job import Job
from crawler.model.notice import Message, Undelivered
from crawler.model.profile import Profile
from crawler.model.record import timestamp
from crawler.net.client import Client
from crawler.net.responses import status_failure

TIMEOUT = 10

_ABOUT_THE_MESSAGE = (400, 413, 422)


def signature(key: bytes, message_id: str, sent_at: int, body: bytes) -> str:
    return "v1," + base64.b64encode(hmac.digest(key, f"{message_id}.{sent_at}.".encode() + body, "sha256")).decode()


async def post(client: Client, job: Job, message: Message, *, url: str, key: bytes | None) -> Undelivered | None:
    (notice,) = message.notices
    facts = {"id": message.id, "job": job.name, "cycle": message.cycle, **asdict(notice)}
    body = orjson.dumps({"type": f"crawler.{notice.kind}", "timestamp": timestamp(message.at), "data": facts})
    now = int(time.time())
    headers = {"content-type": "application/json", "webhook-id": message.id, "webhook-timestamp": str(now)}
    if key:
        headers["webhook-signature"] = signature(key, message.id, now, body)
    answer = await client.fetch(
        url,
        trusted=url if job.settings.allow_private else None,
        profile=Profile(),  # the job's headers and proxy are for its pages
        timeout=TIMEOUT,
        wants_body=lambda head: False,
        post=(body, headers),
    )
    if isinstance(answer, Failure):
        barred = answer.cause is Cause.PRIVATE and not job.settings.allow_private
        return Undelivered(answer.message, blame="rules" if barred else "target")
    if (failure := status_failure(answer)) is None:
        return None
    if failure.cause is Cause.REDIRECT:
        return Undelivered(f"HTTP {answer.status}: a webhook follows no redirect, so give its final address")
    blames_message = answer.status in _ABOUT_THE_MESSAGE
    return Undelivered(failure.message, failure.retry_after, "message" if blames_message else "target")
