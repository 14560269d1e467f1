"""What a person does on the page, and a network that loses their replies."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 320, "height": 600}, "is_mobile": True, "has_touch": True}
TOO_WIDE = "[...document.querySelectorAll('html, #talk, #inside')].some(e => e.scrollWidth > e.clientWidth)"


def enter(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def say(page, text):
    expect(page.locator(".turn").first).to_be_attached()
    count = page.locator(".turn").count()
    enter(page, text)
    expect(page.locator(".turn")).to_have_count(count + 1)


def bars(page, panel):
    rows = page.locator(f"#{panel} li").evaluate_all(
        "rows => rows.map(row => [row.firstChild.textContent, +row.style.getPropertyValue('--p')])"
    )
    return dict(rows)


def hold(page, path="turn", *, arrives=True):
    """Holds up the next call of a path. Gives a function that waits for it, and gives its route and reply.

    Unless it `arrives`, the server never sees the request.
    """
    held = []
    page.route(
        f"**/{path}?*", lambda route: held.append((route, route.fetch() if arrives else None)), times=1
    )

    def caught():
        for _ in range(2000):
            if held:
                return held[0]
            page.wait_for_timeout(10)
        raise AssertionError(f"the page did not call /{path}")

    return caught
