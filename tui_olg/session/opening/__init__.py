"""From a request to a session: loading its files, replaying or resuming its recording."""
