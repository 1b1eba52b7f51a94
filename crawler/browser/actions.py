"""Doing to a page what a workflow's step asks: clicking, typing and the like."""

import time

import orjson
from playwright.async_api import Error, Page, TimeoutError

from crawler.model.visit import Action

# Playwright tells these apart only by their text.
_TAB_GONE = ("Target crashed", "Page crashed", "Target page, context or browser has been closed", "Connection closed")
_NAVIGATED = "Execution context was destroyed"


class ActionFailed(Exception):
    """The message names the action and the cause, and never what was typed."""


async def perform(page: Page, action: Action, number: int, deadline: float) -> dict[str, object]:
    """Returns the values that the action read, by name."""
    page.set_default_timeout(max(1000 * (deadline - time.monotonic()), 1))
    element = page.locator(f"css={action.selector or 'body'}").first
    try:
        match action.kind:
            case "click":
                await element.click()
            case "fill":
                await element.fill(action.value)
            case "select":
                await element.select_option(action.value)
            case "press":
                await (element.press(action.value) if action.selector else page.keyboard.press(action.value))
            case "scroll":
                await element.scroll_into_view_if_needed()
            case "wait_for":
                await page.locator(f"css={action.selector}").filter(visible=True).first.wait_for()
            case "evaluate":
                value = await page.evaluate(action.script, action.value)
                return {action.name: orjson.loads(orjson.dumps(value))} if action.name else {}
    except TimeoutError:
        raise ActionFailed(f"action {number} ({action.kind}): nothing usable matched {action.selector!r}") from None
    except orjson.JSONEncodeError as error:
        raise ActionFailed(f"action {number} (evaluate): its result cannot be stored: {error}") from None
    except Error as error:
        cause = error.message.partition("\n")[0].partition(": ")[2]
        if page.is_closed() or cause.startswith(_TAB_GONE):
            raise
        if cause.startswith(_NAVIGATED) and not action.name:
            return {}
        if cause.startswith("Unknown key"):
            cause = "its value is not the name of a key, such as Enter. Use fill to type text"
        raise ActionFailed(f"action {number} ({action.kind}): {cause}") from None
    return {}
