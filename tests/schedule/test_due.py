import json
import subprocess

from echoink_tui.reports.activity import REVIEWS
from tests.schedule.test_scheduler import switch_on
from tests.support.cli import ECHOINK, echoink, echoink_json


def test_with_nothing_due_it_prints_and_writes_nothing(vault):
    done = echoink("due", "--vault", vault)
    assert (done.returncode, done.stdout, done.stderr, [*vault.iterdir()]) == (0, "", "", [])


def test_processes_that_start_together_run_each_job_once(vault):
    switch_on(vault, knowledge_review=True, chat_review=True)
    command = [*ECHOINK, "due", "--vault", vault, "--json"]
    rivals = [subprocess.Popen(command, stdout=subprocess.PIPE) for _rival in range(3)]
    jobs = [job for rival in rivals for job in json.loads(rival.communicate()[0])["jobs"]]
    jobs += echoink_json("due", "--vault", vault)["jobs"]
    ran = sorted((job["name"], job["outcome"]) for job in jobs if job["outcome"] != "busy")
    assert ran == [("chat_review", "completed"), ("knowledge_review", "completed")]
    assert len([*(vault / REVIEWS).iterdir()]) == 4
    assert echoink_json("due", "--vault", vault) == {"jobs": []}


def test_a_failed_job_fails_the_command_and_says_why(vault):
    switch_on(vault, chat_review=True)
    (vault / "outputs").write_text("a file in the folder's place")
    done = echoink("due", "--vault", vault)
    assert (done.returncode, done.stdout) == (1, "Chat review: failed\n")
    assert "outputs" in done.stderr
