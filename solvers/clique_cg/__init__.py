"""The open-track solver that supplies references and proven bounds."""
