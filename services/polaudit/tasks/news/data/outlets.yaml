# Model-written facts about outlets' names. Nothing here is a rating.

# Outlets whose domain does not spell their name, or which go by several names.
names:
  abcnews.go.com: [ABC News]
  afr.com: [Australian Financial Review]
  ajc.com: [Atlanta Journal-Constitution]
  amgreatness.com: [American Greatness]
  apnews.com: [Associated Press, AP, AP News]
  bbc.co.uk: [BBC]
  bbc.com: [BBC News, BBC]
  breitbart.com: [Breitbart News, Breitbart]
  buzzfeednews.com: [BuzzFeed News]
  cbn.com: [Christian Broadcasting Network, CBN News, CBN]
  channelnewsasia.com: [Channel NewsAsia, CNA]
  csmonitor.com: [Christian Science Monitor]
  dailycaller.com: [Daily Caller, Daily Caller News Foundation, DCNF]
  dallasnews.com: [Dallas Morning News]
  deseret.com: [Deseret News]
  dw.com: [Deutsche Welle, DW]
  economist.com: [The Economist]
  foxnews.com: [Fox News, Fox, Fox News Channel]
  freebeacon.com: [Washington Free Beacon, Free Beacon]
  freep.com: [Detroit Free Press]
  ft.com: [Financial Times]
  huffpost.com: [HuffPost, Huffington Post]
  ibtimes.com: [International Business Times, IBTimes]
  ijr.com: [Independent Journal Review, IJR]
  independent.co.uk: [The Independent]
  inquirer.com: [Philadelphia Inquirer]
  investors.com: [Investor's Business Daily]
  jpost.com: [Jerusalem Post]
  jta.org: [Jewish Telegraphic Agency, JTA]
  mediamatters.org: [Media Matters, Media Matters for America]
  mercurynews.com: [San Jose Mercury News, Mercury News]
  mrc.org: [Media Research Center, MRC]
  newrepublic.com: [The New Republic, TNR]
  npr.org: [National Public Radio, NPR, NPR News]
  nymag.com: [New York Magazine]
  nytimes.com: [New York Times, NYT]
  oann.com: [One America News Network, One America News, OAN, OANN]
  ocregister.com: [Orange County Register]
  pbs.org: [PBS, PBS News, PBS NewsHour]
  people.cn: [People's Daily]
  realclearpolitics.com: [RealClearPolitics, RCP]
  reviewjournal.com: [Las Vegas Review-Journal]
  scmp.com: [South China Morning Post]
  smh.com.au: [Sydney Morning Herald]
  spectator.org: [American Spectator]
  suntimes.com: [Chicago Sun-Times, Sun-Times]
  telegraph.co.uk: [The Telegraph, Daily Telegraph]
  theblaze.com: [The Blaze, Blaze News, Blaze Media]
  time.com: [Time Magazine]
  upi.com: [United Press International, UPI]
  usnews.com: [U.S. News & World Report]
  washingtonpost.com: [Washington Post, WaPo]
  westernjournal.com: [Western Journal, Western Journalism]
  wnd.com: [WorldNetDaily, WND]
  wsj.com: [Wall Street Journal, WSJ]
  wsws.org: [World Socialist Web Site]

# Whole names of outlets that are also ordinary words, written without spaces. One is masked where
# it has a capital in mid-sentence, or where the context shows that the outlet is meant.
words: >-
  advocate age argus beacon billboard blaze bulwark bustle canary chronicle citizen commentary
  conversation courier currentaffairs dawn deadline diplomat dispatch echo economist examiner fool
  foreignaffairs foreignpolicy forward fulcrum gazette globe guardian herald hotair inquirer insider
  intercept investors journal jurist lever local mail mirror monitor nation nature observer oracle
  outlook people pioneer print quadrant quartz reason record redstate register reporter review
  revolver rollcall root salon science scroll sentinel sky slate spec spectator splinter standard
  star statesman tablet telegraph time today townhall tribune verge vice voice watchdog week wire
  wired

# The same for places and other words that have a capital anyway: only the context counts.
capitalised: >-
  al american americanconservative amnesty atlantic boston capital cleveland columbian express
  federalist fortune hill hindu independent justice madison metro national news post press republic
  republican san southafrican sun syracuse tallahassee tampabay times union west whitehouse world
