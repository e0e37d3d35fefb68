"""A person at the screen of a benchmark in turns, who writes messages and fills in forms."""

from humanbase.tui.turns.forms.fields import ChoiceField, TextField
from humanbase.tui.turns.forms.groups import EitherField, GroupField, ListField
from humanbase.tui.turns.forms.views import FieldView
from humanbase.tui.turns.screen import TurnScreen
from humanbase.turns.reading.lines import plain_name

_KINDS = {
    bool: "Yes or no",
    str: "Text",
    int: "Number",
    float: "Number",
    list: "List",
    dict: "Names and values",
}


class TurnPerson:
    """Through a `Driver`: with clicks and typing, or with keys alone. Any schema's form can be filled in."""

    def __init__(self, driver):
        self.driver = driver

    @property
    def screen(self):
        return next(screen for screen in self.driver.app.screen_stack if isinstance(screen, TurnScreen))

    async def begin(self):
        """From the instructions, or from the page that says that the item is ready."""
        await self.driver.until(lambda: self.driver._shown("#start"))
        await self.driver.use("#start")
        await self.driver.reach(TurnScreen)

    async def click_on(self, words, last=True):
        await self.driver.reads(words)
        places = [
            (line.index(words), y) for y, line in enumerate(self.driver.sees.splitlines()) if words in line
        ]
        x, y = places[-1 if last else 0]
        await self.driver.click_at(x + len(words) // 2, y)

    async def go_to(self, widget):
        driver = self.driver
        if driver.by == "mouse":
            # As the wheel would.
            widget.scroll_visible(animate=False, immediate=True)
            await driver.until(lambda: self._is_at(widget))
            return await driver.click_at(*widget.region.translate((1, 0)).offset)
        for _ in range(100):
            if driver.app.focused is widget:
                return None
            await driver.press("tab")
        raise AssertionError(f"Tab never reaches {widget}")

    def _is_at(self, widget):
        x, y = widget.region.translate((1, 0)).offset
        hit = widget.region and self.screen.region.contains(x, y) and self.screen.get_widget_at(x, y)[0]
        return hit and widget in hit.ancestors_with_self

    async def push(self, button):
        await self.go_to(button)
        if self.driver.by != "mouse":
            await self.driver.press("enter")

    async def write(self, text):
        await self.go_to(self.screen.box)
        await self.driver.types(text)

    async def say(self, text):
        await self.write(text)
        await self._send(self.screen.query_one("#send"))

    async def open_tool(self, name):
        tools = self.screen.tools
        if not (tools.form and tools.form.command == name):
            if tools.form:
                await self.push(tools.query_one("#tools"))
                await self.driver.until(lambda: tools.form is None)
            await self.go_to(tools.query_one("#finder"))
            await self.driver.types(name)
            await (
                self.click_on(plain_name(name)[:25])
                if self.driver.by == "mouse"
                else self.driver.press("enter")
            )
        await self.driver.until(lambda: tools.form and tools.form.command == name and tools.form.region)
        await self.driver.settle()
        return tools.form

    async def fill(self, name, /, **arguments):
        form = await self.open_tool(name)
        if arguments:
            await self._fill(form.fields, arguments)
        return form

    async def use_tool(self, name, /, **arguments):
        """For a tool that takes JSON in a string, give the data itself."""
        await self._send((await self.fill(name, **arguments)).query_one("#use"))

    async def _send(self, button):
        run = self.screen.session.run
        sent = len(run.history.exchanges)
        await self.push(button)
        try:
            await self.driver.until(lambda: len(run.history.exchanges) > sent)
        except TimeoutError:
            raise AssertionError(f"Nothing was sent:\n{self.driver.sees}") from None
        await self.driver.settle()

    async def _view(self, field):
        def find():
            return [view for view in self.screen.query(FieldView) if view.field is field and view.region]

        await self.driver.until(find)
        return find()[0]

    async def _add_to(self, field):
        parts = len(field.parts)
        await self.push((await self._view(field)).children[-1])
        await self.driver.until(lambda: len(field.parts) > parts)

    async def _fill(self, field, value):
        view = await self._view(field)
        match field:
            case TextField():
                await self.go_to(view.control)
                await self.driver.types(str(value))
            case ChoiceField():
                await self._choose(view.control, field.labels, field.options.index(value))
            case EitherField():
                place = field.labels.index(_KINDS.get(type(value), "Nothing"))
                if place or field.is_ambiguous:
                    await self._choose(view.control, field.labels, place)
                await self._fill(field.current, value)
            case ListField():
                for at, part in enumerate(value):
                    await self._fill(await self._row(field, at), part)
            case GroupField():
                await self._fill_group(field, value)

    async def _fill_group(self, group, values):
        if not group.is_open:
            await self._add_to(group)
        named = {part.name: part for part in group.fields}
        for name in (name for name in values if name in named):
            await self._fill(named[name], values[name])
        for at, name in enumerate(name for name in values if name not in named):
            pair = await self._row(group.more, at)
            await self._fill(pair.key, name)
            await self._fill(pair.value, values[name])

    async def _row(self, field, at):
        if at == len(field.rows):
            await self._add_to(field)
        return field.rows[at]

    async def _choose(self, dropdown, labels, place):
        if dropdown.value == place:
            return
        await self.push(dropdown)
        options = dropdown.query_one("SelectOverlay")
        await self.driver.until(lambda: self.driver.app.focused is options and options.region)
        row = place + options.option_count - len(labels)
        if self.driver.by == "mouse":
            await self.driver.click_at(*options.content_region.translate((2, row)).offset)
        else:
            await self.driver.press("home", *["down"] * row, "enter")
        await self.driver.until(lambda: dropdown.value == place)
        await self.driver.settle()
