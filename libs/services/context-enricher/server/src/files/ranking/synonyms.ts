import { type Synonym, Thesaurus, toWord } from '@groundwork/search';

/** Each group holds the forms and abbreviations of one word that have different stems. */
const SAME = `
  address addr; administrator admin; allocate alloc; application app; argument arg; asynchronous async
  attribute attr; authenticate authn auth; authorize authz auth; automatic auto; average avg; buffer buf
  calculate calc; callback cb; certificate cert; character char; command cmd; compare comparison cmp
  configuration config conf cfg; connection conn; context ctx; control ctl ctrl; credential cred; current cur curr
  database db; declaration decl; definition define def; delete del; dependency dep; descriptor fd; destination dest dst
  development dev; dictionary dict; difference diff; directory dir folder; document doc; environment env; error err
  evaluate eval; exception exc; execute exec; expression expr; extension ext; format fmt; function func fn
  generate gen; header hdr; identifier id; image img; implementation impl; index idx indices; information info
  initialize init; integer int; iterator iter; kubernetes k8s; length len; library lib; logger log; manager mgr
  maximum max; memory mem; message msg; millisecond ms; minimum min; namespace ns; number num; object obj
  operation op; option opt; organization org; package pkg; parameter param; password passwd pwd; parser parse
  permission perm; pointer ptr; position pos; previous prev; process proc; production prod; property prop
  protocol proto; random rand; receive recv; reference ref; regex regexp; repository repo; request req
  response resp res; second sec; sequence seq; signal sig; socket sock; source src; specification spec
  standard std; statement stmt; statistics stats; string str; synchronize sync; system sys; template tmpl tpl
  temporary temp tmp; transaction tx txn; utility util; value val; variable var; version ver; tls ssl
  build built; write written wrote writer; send sent; keep kept; choose chosen chose; throw thrown; find found
  make made; take taken; give given; hide hidden; see seen; break broken; run ran; hold held; bind bound
  lose lost; freeze frozen; tell told; show shown; know known; child children; verify verification
  resume resumption; fail failure; read reader; load loader; sign signature; decide decision; recover recovery`;

/** Each group holds programming words with a similar meaning. */
const SIMILAR = `
  check verify validate assert ensure; create make build construct generate produce new; compute calculate derive determine
  remove delete drop discard strip clear purge; evict expire prune purge; reject refuse deny block forbid disallow prevent
  allow permit accept enable; skip ignore exclude omit bypass; choose select pick decide; find search lookup locate discover
  get fetch retrieve obtain acquire; save store persist keep; send emit publish dispatch write; receive incoming inbound
  outgoing outbound send; start begin launch boot startup init; stop halt terminate shutdown close exit quit kill
  cancel abort interrupt; pause suspend; resume continue restart; restart reload respawn; run execute invoke call
  change modify update edit alter; convert transform translate turn; replace substitute swap override
  add append insert attach; merge combine join collapse; split divide chunk partition; copy clone duplicate
  sort order rank; compare match equal; parse decode deserialize unmarshal; encode serialize marshal
  compress gzip zip deflate; decompress unzip inflate gunzip; encrypt cipher; hash digest checksum fingerprint
  limit cap maximum bound exceed; big large huge oversized exceed; small tiny short; size length bytes
  throttle ratelimit; retry attempt backoff; wait delay sleep; timeout deadline expire; old stale expired outdated
  error exception failure fault; crash panic fatal; warn warning alert; invalid malformed bad illegal corrupt
  missing absent unknown; duplicate twice identical deduplicate already; unique distinct; empty blank
  default fallback; immutable frozen readonly; hide mask redact anonymize obfuscate; protect guard secure
  escape sanitize quote; login signin authenticate; logout signout; credential password secret; permission privilege role access
  user account; configuration setting option preference; argument parameter; flag option switch; field property attribute
  plugin extension addon; hook callback listener; middleware interceptor filter; endpoint route; url uri link
  response reply answer; body payload content; header metadata; host hostname domain; upstream backend; connection socket
  server listener; register subscribe; watch monitor observe track; notify notification signal; log trace debug verbose
  print display show render output; metric statistics counter; job task; schedule cron periodic interval; queue backlog
  thread worker goroutine; concurrent parallel; lock mutex; background daemon; cache memoize; pool reuse
  record row entry item; list array; map dictionary table; schema model; image picture photo; email mail smtp
  upgrade migrate; deploy release publish ship; install setup; rollback revert undo; refresh renew rotate
  alive healthy ping heartbeat; idle inactive unused; detect recognize identify; isolate sandbox encapsulate
  cycle circular loop; walk traverse; newline linebreak crlf; time timestamp date clock; price cost amount; pay charge bill`;

const thesaurus = new Thesaurus({ same: SAME, similar: SIMILAR });

/** Returns the terms that code may use instead of `term`. */
export function getSynonyms(term: string): readonly Synonym[] {
  return [...thesaurus.getSynonyms(term), ...getAmericanSpelling(term)];
}

/** Most code uses American spelling. */
function getAmericanSpelling(term: string): Synonym[] {
  const american = term.replace(/(?<=...)(i|y)s$/, '$1ze').replace(/(?<=...)our$/, 'or');
  return american === term ? [] : [{ term: toWord(american).term, isSame: true }];
}
