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
  commentary.org: [Commentary Magazine]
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
  npr.org: [National Public Radio, NPR, NPR News]
  nymag.com: [New York Magazine]
  nytimes.com: [New York Times, NYT]
  oann.com: [One America News Network, One America News, OAN, OANN]
  ocregister.com: [Orange County Register]
  pbs.org: [PBS, PBS News, PBS NewsHour]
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

# Words and places that outlets take as their whole name, written without spaces. In an article
# they are masked only where the context shows that the outlet is meant.
ordinary: >-
  advocate age al american americanconservative amnesty argus atlantic beacon billboard blaze
  boston bulwark bustle canary capital chronicle citizen cleveland columbian commentary
  conversation courier currentaffairs dawn deadline diplomat dispatch echo economist examiner
  express federalist fool foreignaffairs foreignpolicy fortune forward fulcrum gazette globe
  guardian herald hill hindu hotair independent inquirer insider intercept investors journal jurist
  justice lever local madison mail metro mirror monitor nation national nature news observer
  oracle outlook people pioneer post press print quadrant quartz reason record redstate register
  reporter republic republican review revolver rollcall root salon san science scroll sentinel sky
  slate southafrican spec spectator splinter standard star statesman sun syracuse tablet
  tallahassee tampabay telegraph time times today townhall tribune union verge vice voice watchdog
  week west whitehouse wire wired world
