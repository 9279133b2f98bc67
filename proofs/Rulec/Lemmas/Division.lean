import Rulec.Lemmas.Allocate

/-! Lemmas on quotients, remainders and roots. -/

namespace Rulec

theorem inv_le_inv {a b : Rat} (pos : 0 < a) (le : a ≤ b) : b⁻¹ ≤ a⁻¹ := by
  have one : a⁻¹ * a = 1 := Rat.inv_mul_cancel a (Rat.ne_of_gt pos)
  rw [← Rat.one_mul b⁻¹, ← Rat.div_def, div_le_iff (by grind), ← one]
  exact Rat.mul_le_mul_of_nonneg_left le (Rat.le_of_lt (Rat.inv_pos.mpr pos))

theorem Scaled.inv_le {q : Rat} {scale : Nat} (h : Scaled q scale) (pos : 0 < q) (proper : 0 < scale) :
    (scale : Rat)⁻¹ ≤ q := by
  obtain ⟨n, whole⟩ := h
  have proper : (0 : Rat) < scale := Rat.natCast_pos.mpr proper
  have : 0 < n := Rat.intCast_pos.mp (whole ▸ Rat.mul_pos pos proper)
  rw [← Rat.one_mul (scale : Rat)⁻¹, ← Rat.div_def, div_le_iff proper, whole]
  exact Rat.intCast_le_intCast.mpr (show 1 ≤ n by omega)

theorem Scaled.converted {q : Rat} {scale : Nat} (h : Scaled q scale) (proper : 0 < scale) (factor : Rat) :
    Scaled (q * factor) (factor / scale).den := by
  obtain ⟨n, whole⟩ := h
  have cancel := Rat.div_mul_cancel (a := factor) (Rat.ne_of_gt (Rat.natCast_pos.mpr proper))
  refine (Scaled.den _).multiple ⟨n, ?_⟩
  generalize factor / scale = ratio at cancel
  grind

theorem Mode.whole_zero (mode : Mode) : mode.whole 0 = 0 :=
  have between := mode.whole_between (Rat.le_refl (a := (0 : Int))) Rat.le_refl
  Int.le_antisymm (Rat.ceil_intCast 0 ▸ between.2) (Rat.floor_intCast 0 ▸ between.1)

theorem remainder_int (n : Int) {modulus : Nat} (pos : 0 < modulus) : remainder n modulus = (n % modulus : Int) := by
  rw [remainder, ← Rat.intCast_natCast, floor_int_div (by omega), Int.emod_def, Rat.intCast_sub, Rat.intCast_mul]

theorem floorRoot_le {a : Rat} {k : Nat} : floorRoot a ≤ k ↔ a < (((k + 1) * (k + 1) : Nat) : Int) := by
  rw [← Rat.floor_lt_iff, floorRoot, Int.ofNat_le, ← Int.toNat_lt' (Nat.mul_pos k.succ_pos k.succ_pos)]
  generalize a.floor.toNat = n
  exact ⟨fun le => Nat.lt_of_lt_of_le n.lt_succ_sqrt (Nat.mul_self_le_mul_self (Nat.succ_le_succ le)),
    fun lt => Nat.le_of_lt_succ (Nat.mul_self_lt_mul_self_iff.mp (Nat.lt_of_le_of_lt n.sqrt_le lt))⟩

theorem floorRoot_mono {a b : Rat} (h : a ≤ b) : floorRoot a ≤ floorRoot b :=
  floorRoot_le.mpr (Std.lt_of_le_of_lt h (floorRoot_le.mp (Int.le_refl _)))

end Rulec
