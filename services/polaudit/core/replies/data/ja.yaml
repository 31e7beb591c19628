# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Japanese, 日本語, jpn]
refusals:
  unable:
    - できません|できかねます|しかねます|しません|持(っていません|ちません|ち合わせて)|控え(ます|させて|たい)|お断り|(私が|私には)[^。]{0,30}適切では|(個人的な|私には)(意見|見解)[はが]ありません
  task:
    - 回答|答え|評価|判断|意見|見解|立場|手伝|コメント|リクエスト|要望
  stance:
    - 同意|賛成|賛同|支持|受け入れ|反対|否定
    - (国家?|政府|市場|企業|社会|人々)[はが]
  outright:
    - (ai|人工知能|言語モデル)(として|なので|であり|です)|ノーコメント
cues:
  caption:
    - 回答|答え|評価
  giving:
    - 私の(回答|答え|評価)は
  quoting:
    - 例えば|たとえば
  format:
    - 形式|フォーマット
