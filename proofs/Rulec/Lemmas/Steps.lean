import Rulec.Check.Stage
import Rulec.Lemmas.Context

/-! Follows each element through the steps of a pass, with its share of each spread. -/

namespace Rulec

variable {share : Spread → Int} {steps : List Step} {env element : Env} {elements : List Env} {p : Pass} {s : Spread}

/-! ### The values that the steps leave -/

theorem runSteps_other {x} (out : x ∉ steps.flatMap Step.names) :
    (runSteps Item.matching share steps element).1 x = element x := by
  induction steps generalizing element with
  | nil => rfl
  | cons step rest ih =>
    rw [List.flatMap_cons, List.mem_append, not_or] at out
    cases step <;> rw [runSteps]
    · split
      · rfl
      · exact (ih out.2).trans (Visit.after_other out.1)
    · exact (ih out.2).trans (extend_other out.1)

theorem runSteps_share (distinct : (steps.flatMap Step.names).Nodup) (mem : s ∈ steps.filterMap Step.spread?)
    (passes : (runSteps Item.matching share steps element).2.any Visit.refuses = false) :
    (runSteps Item.matching share steps element).1 s.name = .num (share s) := by
  induction steps generalizing element with
  | nil => cases mem
  | cons step rest ih =>
    rw [List.flatMap_cons, List.nodup_append] at distinct
    cases step <;> rw [runSteps] at passes ⊢
    · split at passes <;> rename_i refuses
      · simp [refuses] at passes
      · rw [if_neg refuses]; exact ih distinct.2.1 mem (Bool.or_eq_false_iff.mp passes).2
    · rcases List.mem_cons.mp mem with rfl | mem
      · rw [runSteps_other fun later => distinct.2.2 _ (.head _) _ later rfl, extend_one, if_pos rfl]
      · exact ih distinct.2.1 mem passes

theorem Pass.shareAt_eq (mem : s ∈ p.spreads) (position : Nat) :
    shareAt (p.shares env elements) position s = (s.shares env elements)[position]?.getD 0 := by
  have found : (p.shares env elements).lookup s = some (s.shares env elements).toArray := by
    rw [Pass.shares]
    generalize p.spreads = spreads at mem
    induction spreads with
    | nil => cases mem
    | cons first rest ih =>
      by_cases same : s = first
      · simp [same]
      · simpa [List.lookup, beq_false_of_ne same] using ih ((List.mem_cons.mp mem).resolve_left same)
  simp [shareAt, found]

theorem Pass.getElem?_runEach {position : Nat} : (p.runEach Item.matching env elements)[position]?
    = elements[position]?.map (runSteps Item.matching (shareAt (p.shares env elements) position) p.steps) := by
  simp [runEach, Function.comp_def]

theorem Pass.runEach_other {x} (out : x ∉ p.steps.flatMap Step.names) :
    ((p.runEach Item.matching env elements).map (·.1)).map (· x) = elements.map (· x) := by
  refine List.ext_getElem? fun position => ?_
  simp only [List.getElem?_map, getElem?_runEach, Option.map_map, Function.comp_def, runSteps_other out]

theorem Spread.length_shares : (s.shares env elements).length = elements.length := by
  rw [Spread.shares, shares_length, List.length_map]

theorem Pass.runEach_share (distinct : (p.steps.flatMap Step.names).Nodup) (mem : s ∈ p.spreads)
    (passes : ∀ run ∈ p.runEach Item.matching env elements, run.2.any Visit.refuses = false) :
    ((p.runEach Item.matching env elements).map (·.1)).map (· s.name)
      = (s.shares env elements).map fun (n : Int) => .num n := by
  refine List.ext_getElem? fun position => ?_
  have run := p.getElem?_runEach (env := env) (elements := elements) (position := position)
  simp only [List.getElem?_map, run]
  by_cases inside : position < elements.length
  · rw [List.getElem?_eq_getElem inside] at run ⊢
    simp only [Option.map_some, runSteps_share distinct mem (passes _ (List.mem_of_getElem? run)), shareAt_eq mem,
      List.getElem?_eq_getElem (s.length_shares (env := env) ▸ inside), Option.getD_some]
  · have outside := Nat.le_of_not_lt inside
    rw [List.getElem?_eq_none outside, List.getElem?_eq_none (s.length_shares (env := env) ▸ outside)]; rfl

variable [Strings] {c : Certificate} {ctx : Context} {values : Values} {P : Assignment → Prop}
  {outer slots slots' : Slots} {m m' : Model}

/-! ### Spreads -/

/-- What the check of a spread establishes about its shares. -/
structure Spread.Shared (s : Spread) (outer : Slots) (env : Env) (shares : List Int) : Prop where
  sum : (env s.total).number = (shares.sum : Int)
  nonneg : ∀ share ∈ shares, 0 ≤ share
  holds : ∀ share ∈ shares, (s.slot outer).Holds (.num share)
  below : ∀ share ∈ shares, ∀ σ, outer.Coded env σ → (share : Rat) ≤ (outer.form s.total).eval σ

theorem Spread.check_sound {rule : Rule} {list} (ok : s.check ctx list (ctx.enter rule list).slots.scope = .ok ())
    (holds : ctx.Holds values P) (sums : ∀ t ∈ ctx.totals, t.Holds rule values)
    (possible : s.refuses values.env = false) :
    s.Shared ctx.slots values.env (s.shares values.env (rule.elements values list)) := by
  rw [Spread.check] at ok; unpack ok
  obtain ⟨-, -, typed, summed, -⟩ := ok
  simp only [Spread.wellTyped, List.all_cons, Bool.and_eq_true, Option.any_eq_true, Static.isAmount, Bool.not_eq_true',
    decide_eq_true_eq] at typed
  obtain ⟨⟨⟨total, found, fills⟩, one⟩, ⟨_, again, ⟨numeric, present⟩, low⟩, ⟨weight, bound, amount, least⟩, -⟩ := typed
  cases found.symm.trans again
  have get : ctx.slots.scope.get s.total = total := by simp [Scope.get, found]
  have ordered := Kind.ordered_of_numeric numeric
  have inside := (holds.state.hold.scope _ _ found).1.number ordered present
  obtain ⟨n, value⟩ := inside.whole (get ▸ one)
  have whole : (values.env s.whole).number = ((rule.elements values list).map fun e => (e s.weight).number).sum :=
    (sums _ summed).sum
  obtain ⟨sum, nonneg⟩ := shares_exact (total := n)
    (weights := (rule.elements values list).map fun e => (e s.weight).number)
    (Rat.intCast_nonneg.mp (value ▸ Rat.le_trans low inside.1))
    (List.forall_mem_map.mpr fun element mem => Rat.le_trans least
      (((holds.enter mem).hold.scope _ _ bound).1.number (Kind.ordered_of_numeric amount.1) amount.2).1)
    fun zero => by simpa [Spread.refuses, whole, zero, value] using possible
  rw [← whole, ← value, ← Spread.shares] at sum nonneg
  generalize s.shares values.env (rule.elements values list) = shares at sum nonneg
  have below share (mem : share ∈ shares) : (share : Rat) ≤ (values.env s.total).number := by
    rw [value, ← sum, ← sum_intCast]
    exact le_sum (List.forall_mem_map.mpr fun n mem => Rat.intCast_nonneg.mpr (nonneg n mem)) (List.mem_map_of_mem mem)
  refine ⟨by rw [value, sum], nonneg, fun share mem => ⟨Static.holds_num ?_ ⟨Rat.intCast_nonneg.mpr (nonneg share mem),
    Rat.le_trans (below share mem) (by rw [← get] at inside; exact inside.2.1), share, Rat.mul_one _⟩,
      (by decide : (0 : Rat) < 1), share,
    (Rat.mul_one _).symm⟩, fun share mem σ coded => ?_⟩
  · exact (congrArg Kind.ordered (Ty.kind_of_fills fills)).symm.trans ordered
  · rw [Slots.eval_number holds.state.hold coded (by simp [found]) (get ▸ ordered) (get ▸ present)]
    exact below share mem

/-! ### Steps -/

theorem Certificate.checkSteps_static (ok : c.checkSteps outer slots m steps = .ok (slots', m')) :
    slots'.scope = Scope.after outer.scope slots.scope steps
      ∧ ∀ s ∈ Scope.along outer.scope slots.scope steps, s.1.wellTyped s.2 = true := by
  induction steps generalizing slots m with
  | nil => cases ok; exact ⟨rfl, List.forall_mem_nil _⟩
  | cons step rest ih =>
    cases step <;> rw [checkSteps] at ok <;> unpack ok
    all_goals obtain ⟨_, first, ok⟩ := ok; have later := ih ok
    · obtain ⟨typed, scope⟩ := Item.add_static first
      rw [scope] at later
      exact ⟨later.1, List.forall_mem_cons.mpr ⟨typed, later.2⟩⟩
    · rwa [Slots.scope_add] at later

/-- The visit is of one of these items, and is checked in that item's scope. -/
def Visit.Among (visit : Visit) (c : Certificate) (items : List (Item × Scope)) : Prop :=
  ∃ scope, (visit.item, scope) ∈ items ∧ visit.Checked (c.evidence visit.item) scope

omit [Strings] in
theorem Visit.Among.mono {visit : Visit} {items more} (among : visit.Among c items) (sub : items ⊆ more) :
    visit.Among c more :=
  among.imp fun _ found => ⟨sub found.1, found.2⟩

/-- Each item that runs is checked. If none refuses the call, the model still has the element's values. -/
theorem Certificate.checkSteps_sound (state : State slots m element P)
    (ok : c.checkSteps outer slots m steps = .ok (slots', m'))
    (shares : ∀ s ∈ steps.filterMap Step.spread?, (s.slot outer).Holds (.num (share s))
      ∧ ∀ σ, P σ → (share s : Rat) ≤ (outer.form s.total).eval σ) :
    ((runSteps Item.matching share steps element).2.any Visit.refuses = false →
        State slots' m' (runSteps Item.matching share steps element).1 P)
      ∧ ∀ visit ∈ (runSteps Item.matching share steps element).2,
        visit.Among c (Scope.along outer.scope slots.scope steps) := by
  induction steps generalizing slots m element with
  | nil => cases ok; exact ⟨fun _ => state, List.forall_mem_nil _⟩
  | cons step rest ih =>
    cases step <;> rw [checkSteps] at ok <;> unpack ok <;> rw [runSteps, Scope.along]
    all_goals obtain ⟨_, first, ok⟩ := ok
    next item _ =>
      obtain ⟨checked, next⟩ := Item.add_sound state (fun _ _ => Facts.hold_nil) first
      rw [← (Item.add_static first).2]
      split <;> rename_i refuses
      · exact ⟨by simp [refuses], List.forall_mem_singleton.mpr ⟨_, .head _, checked⟩⟩
      have later := ih (next (Bool.eq_false_iff.mpr refuses)) ok shares
      exact ⟨fun passes => later.1 (Bool.or_eq_false_iff.mp passes).2, List.forall_mem_cons.mpr
        ⟨⟨_, .head _, checked⟩, fun visit mem => (later.2 visit mem).mono (List.subset_cons_self ..)⟩⟩
    next s _ =>
      obtain ⟨⟨holds, below⟩, shares⟩ := List.forall_mem_cons.mp shares
      have next := state.declare [s] (·.name) (·.slot outer) (fun s => .num (share s)) first
        (List.forall_mem_singleton.mpr fun _ => ⟨holds, rfl⟩)
      have later := ih (slots := slots.add [(s.name, s.slot outer)])
        ⟨next.hold, (next.sat.assume fun σ known => Cmp.le_facts ?_).mono fun _ known => ⟨known.1.1, known.2⟩⟩ ok shares
      · rwa [Slots.scope_add] at later
      · have code : σ s.name = share s := (known.1.2 s (.head _)).trans
          (by simpa [Spread.slot] using Slot.code_num (s := s.slot outer) holds.pos (share s))
        rw [Form.eval_var, Rat.mul_one, code]; exact below σ known.1.1

end Rulec
