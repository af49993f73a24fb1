# line 1: the contract is empty
