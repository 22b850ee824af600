/** English function words, which say nothing about a topic. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and another any anybody anyone anything are aren as at be because been before
  being between both but by can cannot could couldn did didn do does doesn doing don during each else for from had
  has have having he her here hers him his how i if in instead into is isn it its itself just ll may me might mine
  more most much must my myself no nor not of on onto or other our ours ourselves own please re s same several shall
  she should shouldn so some somebody someone something such t than that the their theirs them then there these they
  this those through to too until us ve very was wasn we were what when where whether which while who whom whose why
  will with without would wouldn you your yours yourself`.split(/\s+/),
);
