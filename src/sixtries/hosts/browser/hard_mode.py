"""The page's Hard Mode switch."""

from sixtries.hosts.browser.tab import LONGEST, Tab

JUST_TO_READ = 10.0  # seconds; without the answer we can still play
SWITCH_SHOWS = 3.0  # long, because a second click would undo the first


async def hard_mode(tab: Tab, *, turn_on: bool) -> bool:
    """Whether hard mode is on. The settings stay open, and are closed like any other modal."""
    tab.begin("the Hard Mode switch", LONGEST if turn_on else JUST_TO_READ)
    misses = 0
    while True:
        view = await tab.look()
        if view.hard or (view.hard is not None and not turn_on):
            return view.hard
        if view.hard is not None and misses < 2:  # it may be sliding in, or lie under something
            misses += not await tab.click("hard", lambda view: view.hard is not False, SWITCH_SHOWS)
        elif view.blocked:
            misses = 0
            await tab.clear_way()
        else:
            misses = 0
            await tab.click("settings", lambda view: view.hard is not None, SWITCH_SHOWS)
