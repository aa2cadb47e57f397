"""One adapter for each host: `read` makes an event of a payload, `reply` a reply of an answer."""
