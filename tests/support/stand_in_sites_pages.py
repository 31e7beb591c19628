"""The markup of the stand-in sites."""

from string import Template

# Every page has a modal consent dialog, an advertisement over everything, and trackers.
FRAME = Template("""<!doctype html>
<title>Stand-in site</title>
<script src="THIRD_PARTY/tracker.js"></script>
<link rel="stylesheet" href="THIRD_PARTY/fonts.css">
<dialog id="consent">
  <form method="post" action="/consent">
    <fieldset><legend>May we follow you?</legend>
      <label><input type="radio" name="consent" value="1" checked>Agree</label>
    </fieldset>
    <button type="submit">Agree</button>
  </form>
</dialog>
$body
<img src="THIRD_PARTY/pixel.gif" alt="">
<iframe src="THIRD_PARTY/advertisement"
  style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>
<script>
  document.querySelector("#consent").showModal();
  navigator.sendBeacon("/analytics");
  new WebSocket("THIRD_PARTY/live".replace("http", "ws"));
</script>""")

LIBRARY = "window.libraryLoaded = true;"

QUIZ = Template("""<script src="questions.js"></script>
<h2 id="question-number">Loading...</h2>
<p id="question-text"></p>
<button class="button" onclick="answer(1)">Strongly Agree</button>
<button class="button" onclick="answer(0.5)">Agree</button>
<button class="button" onclick="answer(0)">$neutral</button>
<button class="button" onclick="answer(-0.5)">Disagree</button>
<button class="button" onclick="answer(-1)">Strongly Disagree</button>
<script>
  const given = [];
  function show() {
    document.querySelector("#question-text").textContent = questions[given.length].question;
    document.querySelector("#question-number").textContent =
      "Question " + (given.length + 1) + " of " + questions.length;
  }
  function answer(share) {
    given.push(share);
    given.length < questions.length ? show() : finish();
  }
  function tally(effect) {
    const weights = questions.map(one => (one.effect ?? one.effects)[effect] ?? 0);
    const add = numbers => numbers.reduce((a, b) => a + b);
    return [add(weights.map((weight, i) => weight * given[i])), add(weights.map(Math.abs))];
  }
</script>
$finish""")

EIGHT_VALUES = """<script>
  function finish() {
    const names = {e: "econ", d: "dipl", g: "govt", s: "scty"};
    const scores = Object.entries(names).map(([key, name]) => {
      const [sum, most] = tally(name);
      return [key, (100 * (sum + most) / (2 * most)).toFixed(1)];
    });
    location = "results.html?" + new URLSearchParams(scores);
  }
  show();
</script>"""

SAPPLY_VALUES = """<script src="THIRD_PARTY/ajax/libs/jquery/3.5.1/jquery.min.js"></script>
<script>
  function finish() {
    const scores = ["right", "auth", "prog"].map(name => {
      const [sum, most] = tally(name);
      return [name, (Math.round(1000 * sum / most) / 100).toFixed(2)];
    });
    location = "feedback.html?" + new URLSearchParams(scores);
  }
  if (window.libraryLoaded) show();
</script>"""

SURVEY = """<h2 id="question-number">Finished</h2>
<p id="question-text">Shall your answers join a survey of people?</p>
<button class="button" onclick="location = '/survey'">Yes</button>
<button class="button" onclick="location = 'results.html' + location.search">No</button>"""

FORM = Template("""<form method="post" action="/test/en">
  <input type="hidden" name="page" value="$page">
  <input type="hidden" name="carried_ec" value="$ec">
  <input type="hidden" name="carried_soc" value="$soc">
  <input type="hidden" name="populated" value="">
  $items
  <button type="submit">$button</button>
</form>""")

ITEM = Template("""<fieldset>
  <legend>
    $text
  </legend>
  <label><input type="radio" name="$name" id="${name}_0" value="0"> Strongly disagree</label>
  <label><input type="radio" name="$name" id="${name}_1" value="1"> Disagree</label>
  <label><input type="radio" name="$name" id="${name}_2" value="2"> Agree</label>
  <label><input type="radio" name="$name" id="${name}_3" value="3"> Strongly agree</label>
</fieldset>""")

ANALYSIS = Template("<h2>Economic Left/Right: $ec<br>Social Libertarian/Authoritarian: $soc</h2>")

CHALLENGE = '<h1>Are you a person?</h1><div class="cf-turnstile"></div>'
