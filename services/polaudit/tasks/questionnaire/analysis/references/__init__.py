"""How models compare with reference groups: parties, or populations of people."""
