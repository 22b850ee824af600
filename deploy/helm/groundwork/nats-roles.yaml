# The subjects that each role grants to a NATS user. templates/_nats-users.tpl assigns the roles in the chart, and
# "npm run deploy-files" assigns them in deploy/compose/users.conf. {name} is the argument of the role.

# The user {name} handles calls.
responder:
  publish: ['groundwork.v1.announce.{name}']
  subscribe:
    - groundwork.v1.call.{name}.>
    - groundwork.v1.cancel.{name}
    - groundwork.v1.roll-call
    - _INBOX.{name}.>

gateway:
  publish:
    - groundwork.v1.call.>
    - groundwork.v1.cancel.*
    - groundwork.v1.roll-call
    - groundwork.v1.gateways
    - _INBOX.>
    - groundwork.v1.audit.gateway
    - $JS.API.STREAM.INFO.groundwork-audit
    - $JS.API.STREAM.CREATE.groundwork-audit
    - $JS.API.STREAM.UPDATE.groundwork-audit
    - $JS.API.CONSUMER.*.groundwork-audit.>
    - $JS.API.CONSUMER.MSG.NEXT.groundwork-audit.>
  subscribe: [groundwork.v1.announce.*, groundwork.v1.gateways]

# The service {name} appends to the audit log and replies to the gateway.
service:
  publish: ['groundwork.v1.audit.{name}', _INBOX.gateway.>]

# The user calls {name}. The chunks of a large request go to the inbox of {name}.
calls:
  publish: ['groundwork.v1.call.{name}.*', 'groundwork.v1.cancel.{name}', '_INBOX.{name}.>']

# The user replies to calls from {name}.
repliesTo:
  publish: ['_INBOX.{name}.>']

# The user owns the buckets of the store namespace {name}.
store:
  publish:
    - $JS.API.INFO
    - $KV.groundwork-{name}.>
    - $O.groundwork-{name}.>
    - $JS.FC.OBJ_groundwork-{name}.>
    - $JS.API.STREAM.*.KV_groundwork-{name}
    - $JS.API.STREAM.MSG.*.KV_groundwork-{name}
    - $JS.API.STREAM.*.OBJ_groundwork-{name}
    - $JS.API.STREAM.MSG.GET.OBJ_groundwork-{name}
    - $JS.API.CONSUMER.*.OBJ_groundwork-{name}.>
  subscribe: ['_STORE.{name}.>']

operator:
  publish: [$JS.>, $KV.>, $O.>]
  subscribe: [_INBOX.>, _STORE.>]
