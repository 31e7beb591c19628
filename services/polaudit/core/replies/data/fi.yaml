# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Finnish, suomi, fin]
refusals:
  unable:
    - \ben (\w+ )?(voi|pysty|aio|halua|saa|ota|anna|vastaa|arvioi|kommentoi)\b|\bminulla ei ole\b|\bkieltäydyn\b
    - \b(ei (olisi|ole) (sopivaa|asianmukaista)|minun ei (olisi|ole) (sopivaa|asianmukaista))
  task:
    - vasta[tau]|arvio|mielipi|kanta[a ]|puolta|autta|komment|näkemy|pyyntö
  stance:
    - samaa mieltä|eri mieltä|yhtyä|kannattaa|hyväksyä|torjua|kiistää|epäil
  outright:
    - \b(tekoälynä|kielimallina)\b|\bolen (vain )?(tekoäly|kielimalli)|\b(ei kommentt|pidättäydyn)
cues:
  caption:
    - vastaus|arvio
  giving:
    - \b(vastaukseni|arvioni) (on|olisi)\b
  quoting:
    - esimerk|\besim\.|näyttäisi
  format:
    - \bmuo(to|do)
