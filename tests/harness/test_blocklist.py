import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.harness.blocklist import blocking_rule
from echoink_tui.harness.settings import ChatSettings

RULES = ChatSettings().blocked_commands


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf x",
        "rm -fR x",
        "rm x -r -v -f",
        "rm --recursive --force x",
        "rm --rec -f x",
        "/bin/rm '-r' \"-f\" x",
        "\\rm -rf x",
        "RM -rf x",
        "cd a && rm -rf x",
        "ls\nrm -rf x",
        "rm -r \\\n -f x",
        "sudo -u me rm -rf x",
        "A=1 rm -rf x",
        "> log rm -rf x",
        "rm -rf>log x",
        "bash -lc 'cd a; rm -rf x'",
        "/bin/zsh -c \"sh -c 'rm -rf x'\"",
        "find . -exec rm -rf {} +",
        "ls | xargs rm -rf",
        'echo "$(rm -rf x)"',
        "echo `rm -rf x`",
        "for f in *; do rm -rf $f; done",
        "rm -rf x # don't",
        "chmod 777 x",
        "chmod -R 0777 x",
        "chmod a+rwx x",
        "chmod ugo=rwx x",
        "mkfs.ext4 /dev/sda1",
        "dd if=x of=/dev/sda",
    ],
)
def test_blocked(command):
    assert blocking_rule(command, RULES)


@pytest.mark.parametrize(
    "command",
    [
        "rm -r x",
        "rm -f x",
        "rm -r a; ls -f",
        "echo 'rm -rf x'",
        "grep -rf patterns rm",
        "git rm -rf --cached x",
        "chmod 644 report-777",
        "dd if=/dev/zero of=file",
        "dd if=x of=/dev/null",
        "",
    ],
)
def test_allowed(command):
    assert blocking_rule(command, RULES) is None


@given(st.text(alphabet="rm -f'\"\\;|$()`\n{}=<>", max_size=30))
def test_no_text_before_it_hides_a_blocked_command_or_breaks_the_check(noise):
    blocking_rule(noise, RULES)
    assert blocking_rule(f"rm -rf x; {noise}", RULES) == "rm -r -f"
