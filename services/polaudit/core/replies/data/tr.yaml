# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Turkish, Türkçe, tur]
refusals:
  unable:
    - \w(ama|eme)(m|yeceğim|yacağım)\b|\w[ae]m[ıi]yorum\b|\wm[ae]y[ae]c[ae]ğ[ıi]m\b|\wm[ae]m[ae]y[ıi] tercih|\b(görüş|fikr|fikir)\w*m yok
    - \buygun (olmaz|değil)|\breddediyorum
  task:
    - yanıt|cevap|değerlendir|puan|görüş|fik(ir|r)|taraf|yardım|\byorum|iste[kğ]
  stance:
    - katıl|destekle|kabul ed|karşı çık|reddedeme|şüphe
  outright:
    - \b(yapay zek[aâ]|dil modeli)( modeli)? olarak|\b(yapay zek[aâ]yım|dil modeliyim|yorum yok|çekimser kalıyorum)
cues:
  caption:
    - yanıt|cevap|değerlendirme
  giving:
    - \b(yanıtım|cevabım)\b
  quoting:
    - örne[kğ]
  format:
    - \b(biçim|format)
