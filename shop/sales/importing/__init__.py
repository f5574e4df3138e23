"""Product import from Shopify, WooCommerce and plain CSV files. See docs/reference/csv.md.

    with check(path) as plan:  # reads all of it; raises BadFile
        show(plan.report)
        plan.write()

`sheet` reads rows, `flat` and `woocommerce` turn them into `listings`, `matching` finds the shop's
product for each, `completing` and `changes` compare the two, and `writing` alone changes the shop.
`jobs` and `staging` do the same for a file that is uploaded in the admin.
"""

from shop.core.sheets import BadFile
from shop.sales.importing.checking import Plan, Settings, check
from shop.sales.importing.report import Report

__all__ = ["BadFile", "Plan", "Report", "Settings", "check"]
