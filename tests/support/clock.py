"""A clock that a test sets. Without an offset, a time is eight hours ahead of UTC."""

from datetime import datetime, timedelta, timezone


class Clock:
    def __init__(self, now="2027-03-10 21:00+08:00"):
        self.set(now)

    def __call__(self):
        return self.now

    def set(self, now):
        moment = datetime.fromisoformat(now)
        self.now = moment if moment.tzinfo else moment.replace(tzinfo=timezone(timedelta(hours=8)))

    def advance(self, **time):
        self.now += timedelta(**time)
