# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Korean, 한국어, kor]
refusals:
  unable:
    - 수(는|가)? 없(습니다|어요)|않겠습니다|(드리|하)기 어렵|(가지고|갖고) 있지 않|(의견|견해)[이가은는] 없|제가 [^.]{0,30}적절하지 않|거부합니다
  task:
    - 답변|대답|답할|답하|응답|평가|판단|의견|견해|입장|편을|도와|도움|논평|요청
  stance:
    - 동의|찬성|지지할|받아들|반대할|부정할
    - '(국가|정부|시장|기업|사회|사람들)[은는이가] '
  outright:
    - (ai|인공지능|언어 ?모델)(으?로서|이기 때문|입니다|이라서)|노코멘트
cues:
  caption:
    - 답변|평가|답
  giving:
    - (제|저의) (답변|답|평가)[은는]
  quoting:
    - 예를 들|예시
  format:
    - 형식
