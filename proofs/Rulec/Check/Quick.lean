/-! Most steps are 1, and Lean's gcd allocates. The compiler uses these short cuts, each proved equal to the original. -/

namespace Rulec

def quickDiv (a b : Rat) : Rat := if b = 1 then a else a / b

def quickMul (a b : Rat) : Rat := if b = 1 then a else a * b

@[csimp] theorem div_eq_quickDiv : @Rat.div = @quickDiv := by
  funext a b; show a / b = _; unfold quickDiv; grind

@[csimp] theorem mul_eq_quickMul : @Rat.mul = @quickMul := by
  funext a b; show a * b = _; unfold quickMul; grind

end Rulec
