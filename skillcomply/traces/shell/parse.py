"""From bash's grammar to our structure."""

import copy
import re
import shlex

import tree_sitter_bash
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from skillcomply.traces.shell.syntax import (
    Chain,
    Group,
    Node,
    Pipeline,
    Simple,
    Word,
    simple_commands,
)
from skillcomply.traces.shell.wrappers import inner_script, stops_on_error, unwrap

_BASH = Language(tree_sitter_bash.language())
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_BUILTINS = {"declaration_command", "unset_command", "test_command"}
# The grammar can't read `cat <<EOF; next`, so `next` is moved below the heredoc.
_AFTER_HEREDOC = re.compile(
    r"(<<-? ?['\"]?(\w+)['\"]?[^;\n]*);(.*)(\n(?:.*\n)*?\t*\2)$", re.MULTILINE
)
_MOST_EXPANSIONS = 50  # of functions and inner scripts, which can call themselves


def parse(script: str) -> Node:
    try:
        return _Reader().script(script)
    except RecursionError:
        return Simple([Word(word, word) for word in script.split()])


def _text(syntax: Syntax) -> str:
    return (syntax.text or b"").decode("utf-8", "replace")


def _word(syntax: Syntax) -> Word:
    source = _text(syntax)
    if syntax.type == "ansi_c_string":
        return Word(source, source[2:-1].replace("\\n", "\n").replace("\\'", "'"))
    if not any(mark in source for mark in "\"'\\"):
        return Word(source, source)
    try:
        (value,) = shlex.split(source)
    except ValueError:  # quotes inside a substitution, which shlex doesn't know
        value = source[1:-1] if syntax.type == "string" else source
    return Word(source, value)


def _joined(left: Node, operator: str, right: Node) -> Chain:
    first, second = (
        each if isinstance(each, Chain) else Chain([each], []) for each in (left, right)
    )
    return Chain(first.items + second.items, [*first.operators, operator, *second.operators])


def _piped(left: Node, right: Node) -> Node:
    """`|` binds tighter than `&&`, whichever way the grammar grouped them."""
    if isinstance(left, Chain):
        return _extend(left, _piped(left.items[-1], right))
    if isinstance(right, Chain):
        return Chain([_piped(left, right.items[0]), *right.items[1:]], right.operators)
    sources, sinks = list(simple_commands(left)), list(simple_commands(right))
    if sources and sinks:
        sinks[0].piped_from = sources[-1]
    return Pipeline([*left.items, right] if isinstance(left, Pipeline) else [left, right])


def _extend(chain: Chain, tail: Node) -> Chain:
    """The chain with its last item replaced by `tail`."""
    if len(chain.items) == 1:
        return tail if isinstance(tail, Chain) else Chain([tail], [])
    return _joined(Chain(chain.items[:-1], chain.operators[:-1]), chain.operators[-1], tail)


class _Reader:
    def __init__(self) -> None:
        self._functions: dict[str, Node] = {}
        self._expansions = 0

    def script(self, script: str) -> Group:
        root = Parser(_BASH).parse(script.encode()).root_node
        if root.has_error:
            root = Parser(_BASH).parse(_AFTER_HEREDOC.sub(r"\1\4\n\3", script).encode()).root_node
        return self._sequence(root.named_children)

    def _sequence(self, statements: list[Syntax]) -> Group:
        items = [self._node(each) for each in statements if each.type != "comment"]
        for index, item in enumerate(items):
            if isinstance(item, Simple) and re.match(
                r"set (.* )?(-[a-z]*e|-o errexit)", item.plain
            ):
                rest = items[index:]
                return Group([*items[:index], Chain(rest, ["&&"] * (len(rest) - 1))])
        return Group(items)

    def _node(self, syntax: Syntax) -> Node:
        kind, children = syntax.type, syntax.named_children
        if kind == "command":
            return self._command(syntax, [])
        if kind == "redirected_statement":
            return self._redirected(syntax.child_by_field_name("body"), children)
        if kind == "list":
            return self._list(syntax)
        if kind == "pipeline":
            return self._pipeline([self._node(each) for each in children if each.type != "comment"])
        if kind in _BUILTINS:
            words = [Word(word, word) for word in _text(syntax).split()]
            return self._after_substitutions(syntax, Simple(words))
        if kind == "function_definition":
            self._functions[_text(children[0])] = self._node(children[-1])
            return Group([])
        if kind == "if_statement":
            return self._if(syntax)
        group = self._sequence(children)
        group.subshell = kind == "subshell" or kind in _SUBSTITUTIONS
        group.conditional = kind in ("case_item", "else_clause", "elif_clause")
        group.status_known = kind in ("subshell", "compound_statement")
        return group

    def _list(self, syntax: Syntax) -> Node:
        # A loop, because a long chain nests deeper than Python may recurse.
        tails = []
        while syntax.type == "list":
            operator = next(each.type for each in syntax.children if each.type in ("&&", "||"))
            tails.append((operator, syntax.named_children[-1]))
            syntax = syntax.named_children[0]
        node = self._node(syntax)
        for operator, tail in reversed(tails):
            node = _joined(node, operator, self._node(tail))
        return node

    def _pipeline(self, stages: list[Node]) -> Node:
        node = stages[0] if stages else Group([])
        for stage in stages[1:]:
            node = _piped(node, stage)
        return node

    def _if(self, syntax: Syntax) -> Node:
        then = next((each.start_byte for each in syntax.children if each.type == "then"), 0)
        others = [each for each in syntax.named_children if each.type.endswith("_clause")]
        own = [each for each in syntax.named_children if each not in others]
        test = self._sequence([each for each in own if each.start_byte < then])
        body = self._sequence([each for each in own if each.start_byte >= then])
        branches = [Chain([test, body], ["&&"]), *map(self._node, others)]
        return Group(branches, status_known=False)

    def _after_substitutions(self, syntax: Syntax, command: Node) -> Node:
        inner, pending = [], list(reversed(syntax.named_children))
        while pending:
            child = pending.pop()
            if child.type in _SUBSTITUTIONS:
                inner.append(self._node(child))
            else:
                pending += reversed(child.named_children)
        return Group([*inner, command]) if inner else command

    def _command(self, syntax: Syntax, outer_redirects: list[Syntax]) -> Node:
        command = Simple([])
        for child in [*syntax.named_children, *outer_redirects]:
            if child.type in _REDIRECTS:
                _apply(child, command)
            elif child.type != "variable_assignment":
                command.words.append(_word(child))
        command.prefix, command.words = unwrap(command.words)
        node = self._after_substitutions(syntax, self._expanded(command))
        for redirect in outer_redirects:
            for body in (each for each in redirect.named_children if each.type == "heredoc_body"):
                node = self._after_substitutions(body, node)
        return node

    def _expanded(self, command: Simple) -> Node:
        """What a function call or an inner script really runs."""
        script = inner_script(command.words, command.stdin_text)
        function = self._functions.get(command.program)
        if (script is None and function is None) or self._expansions >= _MOST_EXPANSIONS:
            return command
        self._expansions += 1
        body = copy.deepcopy(function) if function else self.script(script or "")
        if isinstance(body, Group) and body.items and script and stops_on_error(command.words):
            body = Chain(body.items, ["&&"] * (len(body.items) - 1))
        inner = list(simple_commands(body))
        for each in inner:
            each.prefix = command.prefix + each.prefix
        if inner:
            inner[-1].stdout_files += command.stdout_files
        return Group([body], subshell=function is None and command.program != "eval")

    def _redirected(self, body: Syntax | None, children: list[Syntax]) -> Node:
        redirects = [child for child in children if child.type in _REDIRECTS]
        node = self._with_redirects(body, redirects)
        # The grammar files the rest of a heredoc's opening line under the heredoc.
        for heredoc in (each for each in redirects if each.type == "heredoc_redirect"):
            operator, right = (heredoc.child_by_field_name(name) for name in ("operator", "right"))
            for child in heredoc.named_children:
                if child == right and operator:
                    node = _joined(node, operator.type, self._node(child))
                elif child.type == "pipeline":
                    node = _piped(node, self._node(child))
        return node

    def _with_redirects(self, body: Syntax | None, redirects: list[Syntax]) -> Node:
        """The grammar hangs a redirect on the whole list; bash gives it to the last command."""
        if body and body.type == "command":
            return self._command(body, redirects)
        if body and body.type in ("list", "pipeline") and len(body.named_children) > 1:
            *earlier, last = [each for each in body.named_children if each.type != "comment"]
            left = self._pipeline([self._node(each) for each in earlier])
            right = self._with_redirects(last, redirects)
            operator = next((each.type for each in body.children if each.type in ("&&", "||")), "|")
            return _piped(left, right) if operator == "|" else _joined(left, operator, right)
        node = self._node(body) if body else Simple([])
        for command in list(simple_commands(node))[-1:]:
            for redirect in redirects:
                _apply(redirect, command)
        return node


def _apply(redirect: Syntax, command: Simple) -> None:
    children = redirect.named_children
    if redirect.type == "herestring_redirect":
        command.stdin_text = _word(children[-1]).value if children else ""
    elif redirect.type == "heredoc_redirect":
        command.stdin_text = "".join(
            _text(each) for each in children if each.type == "heredoc_body"
        )
        command.redirects += [
            f"<<{_text(each)}" for each in children if each.type == "heredoc_start"
        ]
        command.words += map(_word, redirect.children_by_field_name("argument"))
        for inner in children:
            if inner.type in _REDIRECTS:
                _apply(inner, command)
    elif destinations := redirect.children_by_field_name("destination"):
        operator = next((each.type for each in redirect.children if not each.is_named), "")
        file, *stray_arguments = map(_word, destinations)
        command.words += stray_arguments
        typed = (redirect.text or b"")[: destinations[0].end_byte - redirect.start_byte]
        command.redirects.append(typed.decode("utf-8", "replace"))
        if operator == "<":
            command.stdin_files.append(file.value)
        elif ">" in operator and not (operator == ">&" and file.value.isdigit()):
            command.stdout_files.append(file.value)
