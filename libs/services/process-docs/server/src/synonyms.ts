import { extractWords, type Lexicon, Thesaurus } from '@groundwork/search';

/** Each group holds forms of one word that have different stems. */
const SAME = `
  write written wrote; send sent; keep kept; choose chosen chose choice; find found; make made; take taken took
  give given gave; break broken broke; run ran; hold held; lose lost loss; tell told; know known; buy bought; pay paid payment
  sell sold; steal stolen theft; build built; spend spent; speak spoken speaker; teach taught; forget forgot forgotten
  begin began begun; bring brought; lead led leader; child children; person people; fail failure; decide decision
  recover recovery; deliver delivery; verify verification; analyze analyse analysis; apply application; resolve resolution
  respond response; describe description; define definition; sign signature; refer referral; expire expiry; explain explanation
  private privacy; safe safety; maintain maintenance; complain complaint; marry marriage
  administrator admin; application app; configuration config; database db; documentation document doc; environment env
  information info; repository repo; production prod; developer dev; kubernetes k8s; specification spec; certificate cert
  retrospective retro; demonstration demo; executive exec; organization organisation org; authentication auth; synchronize sync`;

/** American and British spellings. */
const SPELLINGS = `
  license licence; center centre; program programme; catalog catalogue; practice practise; defense defence; judgment judgement
  behavior behaviour; color colour; labor labour; favorite favourite; authorize authorise; prioritize prioritise; optimize optimise
  recognize recognise; minimize minimise; maximize maximise; summarize summarise; standardize standardise; anonymize anonymise
  categorize categorise; finalize finalise; visualize visualise; utilize utilise; initialize initialise; artifact artefact`;

/** Each group holds workplace words with a similar meaning. */
const SIMILAR = `
  holiday vacation pto leave; sick ill illness unwell; medical health healthcare doctor; baby birth child parental maternity paternity
  bereavement funeral death compassionate; disability accommodation accessibility; counselling therapy wellbeing mental
  salary pay wage compensation payroll; bonus reward award; pension retirement; benefit perk; reimburse refund expense claim
  cost price fee budget money; buy purchase procure order; invoice bill; trip travel journey; hotel lodging; flight airfare plane
  commute transit; relocate move; abroad overseas international; remote telework distributed wfh; office workplace building
  colleague coworker teammate peer; manager supervisor boss; employee staff worker; customer client user; vendor supplier contractor
  guest visitor; company organization business; department team division; hire recruit; candidate applicant; resume cv
  onboarding newcomer starter joiner induction orientation hire; resign quit offboarding leaver departure; dismiss terminate fire layoff
  promotion advancement career; role position job; responsibility duty; mentor coach buddy; training course class learning
  appraisal evaluation assessment review; goal objective target; feedback criticism; complaint grievance concern
  conflict dispute disagreement argue; harassment bullying abuse; conduct behavior etiquette; rude disrespectful offensive
  policy rule guideline standard convention; process procedure workflow; guide tutorial playbook runbook; tip advice recommendation
  approve authorize permission; allow permit; forbid prohibit ban; require mandatory; eligible qualify entitled; request ask apply
  meeting call; talk presentation speech; conference event; notes minutes record; schedule calendar rota rotation shift
  timesheet timecard; deadline due; chat slack message; email mail; notify inform announce communicate; alert alarm page notification
  laptop computer machine device hardware equipment; phone mobile; wifi wireless network; software tool app
  password passphrase credential secret; login signin; mfa 2fa; confidential sensitive private; hack breach attack compromise intrusion
  vulnerability exploit cve; outage downtime incident disruption; emergency crisis disaster; urgent critical; severity priority
  postmortem retrospective; drill exercise simulation rehearse practice; handover handoff transfer; escalate raise
  bug defect; mistake error pitfall; problem issue trouble; fix repair resolve correct; ticket issue story task
  deploy release ship launch publish; rollback revert undo; library dependency package; monitor observability; estimate sizing
  change edit update modify; delete remove; create add; start begin; end finish complete; stop prevent avoid; cancel withdraw
  choose select pick decide; check verify validate; install setup configure; renew extend; swap exchange trade; book reserve
  big large; quick fast rapid; often frequency cadence; help support assistance; agree consensus; website site; picture image photo`;

/** Words that form a question and are not expected in the page that answers it. */
const FRAMING = `
  actually always anywhere back come currently different even ever every exactly find first get give go going good got happen keep
  know let like look lot make many mean need never new now one once out over people put really right see still take tell thing try
  two up use using want way well work`;

const thesaurus = new Thesaurus({ same: `${SAME};${SPELLINGS}`, similar: SIMILAR });

/** Synonyms and framing words for handbook queries, which often use other words than the pages. */
export const HANDBOOK_LEXICON: Lexicon = {
  getSynonyms: (term) => thesaurus.getSynonyms(term),
  framingTerms: new Set(extractWords(FRAMING).map(({ term }) => term)),
  maxTrustedWords: 3,
};
