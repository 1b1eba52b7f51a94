"""Delivering notifications."""

import trio

from crawler.model.job import Job
from crawler.model.notice import FROM_ENVIRONMENT, Message, Target, Undelivered, revealed, signing_key, webhook_url
from crawler.net.client import Client
from crawler.notify import people, webhook

__all__ = ["send"]


async def send(client: Client, job: Job, target: Target, message: Message) -> Undelivered | None:
    """One attempt."""
    if not job.settings.allow_private:  # so whoever wrote the profile is not trusted with this machine
        if target.apprise:
            return Undelivered("this job may not use apprise, which can reach private addresses", blame="rules")
        if any(setting.strip().startswith(FROM_ENVIRONMENT) for setting in (target.address, target.secret or "")):
            return Undelivered("this job may not read environment variables", blame="rules")
    try:
        address = webhook_url(target.webhook) if target.webhook else revealed(target.address)
        key = signing_key(target.secret) if target.secret else None
    except ValueError as error:
        return Undelivered(str(error))
    if target.webhook:
        return await webhook.post(client, job, message, url=address, key=key)
    with trio.move_on_after(people.TIMEOUT):
        return await trio.to_thread.run_sync(people.tell, address, job.name, message, abandon_on_cancel=True)
    return Undelivered(f"the service did not answer in {people.TIMEOUT} s")
