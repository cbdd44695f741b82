"""Applies to a turn the skills, custom agents and servers that its message names."""

from contextlib import suppress
from dataclasses import replace

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.events import NoticeRaised
from echoink_tui.resources import discovery
from echoink_tui.resources.limits import ToolLimit
from echoink_tui.resources.mentions import PREFIXES, mention_of, mentions, names
from echoink_tui.resources.prompt_files import PromptFile, read_prompt
from echoink_tui.resources.resource import SCOPES, Kind, Resource, scope_of
from echoink_tui.resources.servers import Servers
from echoink_tui.resources.skills import skill_text
from echoink_tui.resources.switches import Switches
from echoink_tui.store.home import VaultHome


async def apply_mentions(run: TurnRun, text: str, servers: set[str]) -> None:
    """The names of mentioned MCP servers are added to `servers`."""
    home, scope = run.harness.home, scope_of(run.conversation.kind)
    for kind, typed in dict.fromkeys(mentions(text)):
        resource = await run_sync(_mentioned, home, kind, typed, scope)
        if resource is None:
            continue
        if resource.path is None:
            servers.add(resource.name)
        elif kind == "skill":
            body = await run_sync(skill_text, resource)
            run.instructions.append(
                f"For this request, follow the skill {resource.name}:\n\n{body}"
            )
        else:
            prompt = await run_sync(read_prompt, resource.path)
            heading = f"For this request, act as the user's custom agent {resource.name}:"
            run.instructions.append(f"{heading}\n\n{prompt.body}")
            apply_frontmatter(run, resource, prompt)


def apply_frontmatter(run: TurnRun, resource: Resource, prompt: PromptFile) -> None:
    """`model` and `tools` hold for this turn alone."""
    if prompt.tools is not None:
        limit = ToolLimit(mention_of(resource), prompt.tools)
        run.guards.append(limit.refusal)
        if limit.only_reads:
            run.request = replace(run.request, permission="read-only")
    if not prompt.model:
        return
    options = run.harness.preferences.offer(run.request.agent).options
    choices = [c for option in options if option.id == "model" for c in option.choices]
    wanted = prompt.model.casefold()
    offered = [c.value for c in choices if wanted in _spellings(c.value, c.label)]
    if choices and not offered:
        notice = _("{name} asks for the model {model}, which this agent does not offer.")
        run.emit(NoticeRaised(notice.format(name=mention_of(resource), model=prompt.model)))
    else:
        model = next(iter(offered), prompt.model)
        run.request = replace(run.request, options={**run.request.options, "model": model})


def check_usable(home: VaultHome, resource: Resource, scope: str) -> None:
    if resource.problem:
        raise EchoInkError(f"{mention_of(resource)}: {resource.problem}", _("Edit it in /skills."))
    if not Switches(home).is_on(resource, scope):
        cause = _("{name} is switched off for {scope}.")
        raise EchoInkError(
            cause.format(name=mention_of(resource), scope=_(SCOPES[scope])),
            _("Switch it on in /skills."),
        )


def mentionable(home: VaultHome, scope: str, typed: str) -> list[Resource]:
    """What `@typed` may become: by the start of `Agents/`, `Skills/` or `MCP/`, or of a name."""
    prefix, slash, rest = typed.casefold().partition("/")
    found = []
    with suppress(EchoInkError):  # a broken file is reported by the turn that needs it
        switches = Switches(home)
        for kind, title in PREFIXES.items() if len(typed) > 1 else ():
            is_named = title.lower() == prefix if slash else title.lower().startswith(prefix)
            found += [
                resource
                for resource in (_known(home, kind) if is_named or not slash else ())
                if switches.is_on(resource, scope) and not resource.problem
                if (
                    rest in resource.name.casefold()
                    if is_named
                    else resource.name.casefold().startswith(prefix)
                )
            ]
    return found


def _known(home: VaultHome, kind: Kind) -> list[Resource]:
    if kind == "mcp":
        return [server.resource for server in Servers(home).all() if server.launch.is_complete]
    return discovery.find(home.root, kind)


def _spellings(value: str, label: str) -> set[str]:
    """Some agents put the provider before the model's id."""
    value = value.casefold()
    return {value, label.casefold(), value.partition("/")[2], value.partition(":")[2]}


def _mentioned(home: VaultHome, kind: Kind, typed: str, scope: str) -> Resource | None:
    if matching := [resource for resource in _known(home, kind) if names(typed, resource)]:
        resource = max(matching, key=lambda resource: len(resource.name))
        check_usable(home, resource, scope)
        return resource
    if any(path.name.lower() == PREFIXES[kind].lower() for path in home.root.iterdir()):
        return None  # a note in a folder of that name
    raise EchoInkError(
        _("There is no {name}.").format(name=f"@{PREFIXES[kind]}/{typed}"),
        _("/skills lists what this vault has."),
    )
