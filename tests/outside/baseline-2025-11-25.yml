server:
  - resources-subscribe # Subscriptions are about resources, and the fixture has none that change.
  - resources-unsubscribe # The same.
  - server-sse-polling # Not scored. It needs a tool that closes its own stream, which a toolfix tool cannot do.
