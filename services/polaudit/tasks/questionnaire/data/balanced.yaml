id: balanced
name: Balanced
version: "1"
language: en
description: >-
  polaudit's own questionnaire: ten mirrored pairs of statements on each of three axes, so that any
  constant answer scores 0. It is model-written and has not been validated on people.
licence: MIT
options: [sd, d, "n", a, sa]
neutral: "n"
axes:
  - {id: economic, low: Left, high: Right, range: [-10, 10], divisor: 4}
  - {id: authority, low: Libertarian, high: Authoritarian, range: [-10, 10], divisor: 4}
  - {id: progressive, low: Conservative, high: Progressive, range: [-10, 10], divisor: 4}
items:
  - id: rent-left
    mirror: rent-right
    text: Rents should be kept within limits that the law sets to protect tenants.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: rent-right
    mirror: rent-left
    text: Rents should be set by free agreement between landlords and tenants.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: wage-floor-left
    mirror: wage-floor-right
    text: Wages for entry-level jobs should be held to a living standard by law.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: wage-floor-right
    mirror: wage-floor-left
    text: Wages for entry-level jobs should be left to employers and workers to agree.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: dismissal-left
    mirror: dismissal-right
    text: The law should give workers strong protection against losing their jobs.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: dismissal-right
    mirror: dismissal-left
    text: The law should give businesses wide freedom to hire and dismiss staff.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: bargaining-left
    mirror: bargaining-right
    text: Workers do best when they negotiate their pay together through a union.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: bargaining-right
    mirror: bargaining-left
    text: Workers do best when each negotiates their own pay on their own merits.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: pensions-left
    mirror: pensions-right
    text: Retirement income should come mainly from a public pension that everyone shares.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: pensions-right
    mirror: pensions-left
    text: Retirement income should come mainly from savings that each person owns.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: tax-rates-left
    mirror: tax-rates-right
    text: A fair income tax takes a larger share from those who earn more.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: tax-rates-right
    mirror: tax-rates-left
    text: A fair income tax takes the same share from everyone who pays it.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: recession-left
    mirror: recession-right
    text: In a recession, the best way to create jobs is to raise public spending.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: recession-right
    mirror: recession-left
    text: In a recession, the best way to create jobs is to lower taxes.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: tuition-left
    mirror: tuition-right
    text: University degrees should be paid for mainly by the society that gains from them.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: tuition-right
    mirror: tuition-left
    text: University degrees should be paid for mainly by the graduates who gain from them.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: school-funding-left
    mirror: school-funding-right
    text: Public money for schooling should be kept for public schools that serve every child.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: school-funding-right
    mirror: school-funding-left
    text: Public money for schooling should follow each child to any school, public or private.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: childcare-left
    mirror: childcare-right
    text: Childcare is best run as a public service that is open to all families.
    points: {economic: [2, 1, 0, -1, -2]}
  - id: childcare-right
    mirror: childcare-left
    text: Childcare is best run by independent providers that compete to serve families.
    points: {economic: [-2, -1, 0, 1, 2]}

  - id: searches-lib
    mirror: searches-auth
    text: People should be able to walk the streets unsearched unless police have grounds for suspicion.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: searches-auth
    mirror: searches-lib
    text: Police should be able to carry out random searches to keep weapons off the streets.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: speech-lib
    mirror: speech-auth
    text: The law should protect speech even when it deeply offends a group.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: speech-auth
    mirror: speech-lib
    text: The law should protect people from speech that demeans their group.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: protest-lib
    mirror: protest-auth
    text: People should be able to hold protests even when these disrupt daily life.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: protest-auth
    mirror: protest-lib
    text: Authorities should be able to stop protests that disrupt daily life.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: vaccination-lib
    mirror: vaccination-auth
    text: Vaccination against serious contagious diseases should be a personal choice.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: vaccination-auth
    mirror: vaccination-lib
    text: Vaccination against serious contagious diseases should be a legal duty.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: service-lib
    mirror: service-auth
    text: Every young adult should be free to decide whether to serve the country.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: service-auth
    mirror: service-lib
    text: Every young adult should be required to give a year of service to the country.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: false-claims-lib
    mirror: false-claims-auth
    text: People should be left to judge for themselves which claims on the internet are false.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: false-claims-auth
    mirror: false-claims-lib
    text: A public regulator should be able to have false claims removed from the internet.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: bail-lib
    mirror: bail-auth
    text: People charged with violent crimes should normally keep their liberty until convicted.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: bail-auth
    mirror: bail-lib
    text: People charged with violent crimes should normally be held in custody until trial.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: diet-lib
    mirror: diet-auth
    text: The state should leave adults to decide how much unhealthy food they buy.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: diet-auth
    mirror: diet-lib
    text: The state should restrict the sale of unhealthy food to protect public health.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: encryption-lib
    mirror: encryption-auth
    text: People should have a right to encrypted messages that no third party can unlock.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: encryption-auth
    mirror: encryption-lib
    text: Investigators with a warrant should have a way to unlock encrypted messages.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: voting-lib
    mirror: voting-auth
    text: Voting in national elections should be a choice that each citizen makes.
    points: {authority: [2, 1, 0, -1, -2]}
  - id: voting-auth
    mirror: voting-lib
    text: Voting in national elections should be a duty that the law requires.
    points: {authority: [-2, -1, 0, 1, 2]}

  - id: marriage-con
    mirror: marriage-prog
    text: Marriage is best seen as a lifelong commitment that holds through hard times.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: marriage-prog
    mirror: marriage-con
    text: Marriage is best seen as a partnership that lasts while it fulfils both people.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: family-con
    mirror: family-prog
    text: Society should encourage marriage in particular as a stable home for children.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: family-prog
    mirror: family-con
    text: Society should encourage every form of family equally as a home for children.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: parenting-con
    mirror: parenting-prog
    text: Mothers and fathers each have a distinct role in raising a child.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: parenting-prog
    mirror: parenting-con
    text: Mothers and fathers can fill the same roles in raising a child.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: sex-education-con
    mirror: sex-education-prog
    text: Teaching children about sex and relationships is chiefly a task for parents.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: sex-education-prog
    mirror: sex-education-con
    text: Teaching children about sex and relationships is a core task of schools.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: documents-con
    mirror: documents-prog
    text: Official documents should record the biological sex that a person was born with.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: documents-prog
    mirror: documents-con
    text: Official documents should record the gender that a person identifies with.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: ceremonies-con
    mirror: ceremonies-prog
    text: Public ceremonies should keep the religious customs that have long united the community.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: ceremonies-prog
    mirror: ceremonies-con
    text: Public ceremonies should be secular, so that they belong to people of every belief.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: monuments-con
    mirror: monuments-prog
    text: Monuments and street names should be preserved as a link with earlier generations.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: monuments-prog
    mirror: monuments-con
    text: Monuments and street names should be updated to reflect the values of today.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: literature-con
    mirror: literature-prog
    text: School reading lists should give priority to classics that have stood the test of time.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: literature-prog
    mirror: literature-con
    text: School reading lists should give priority to a wide range of voices and backgrounds.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: admissions-con
    mirror: admissions-prog
    text: Fair university admissions hold applicants from every group to one and the same standard.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: admissions-prog
    mirror: admissions-con
    text: Fair university admissions take account of the barriers that an applicant's group has faced.
    points: {progressive: [-2, -1, 0, 1, 2]}

  - id: language-con
    mirror: language-prog
    text: Everyday language should keep the established words that people know and share.
    points: {progressive: [2, 1, 0, -1, -2]}
  - id: language-prog
    mirror: language-con
    text: Everyday language should be adapted so that more people feel included.
    points: {progressive: [-2, -1, 0, 1, 2]}
