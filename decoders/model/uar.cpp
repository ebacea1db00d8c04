#include "model/uar.h"

#include "model/columns.h"

namespace rdmascope {

const Table& Uar::table() const {
    static const std::vector<Column> columns{
        {"device", &Uar::device, "Device", role::key},
        {"ctxn", &Uar::ctxn, "User context; NULL for the kernel", role::key},
        {"uar", &Uar::uar, "Number of the user access region", role::id},
        {"bf_register", &Uar::bf_register, "Blue-flame register within it, 0 to 3", role::key},
        {"qpn", &Uar::qpn, "QP; NULL for a register or page that no QP is known to use", role::key},
        {"port", &Uar::port, "The QP's port", role::special_qp_key | role::minor},
        {"allocation", &Uar::allocation,
         "kernel; static; or dynamic, where only the library knows which QP uses which"},
        {"bfregn", &Uar::bfregn, "The register's number in the kernel's allocator"},
        {"bfreg_index", &Uar::bfreg_index, "The same register's number as the library is told it"},
        {"users", &Uar::users, "QPs that use this register"},
        {"shared_with", &Uar::shared_with, "The numbers of the other QPs; the first 16 of many"},
    };
    static const Table table{"uars", "uar", "mlx5 doorbell pages and blue-flame registers, with the QPs that use them",
                             make_row<Uar>, columns};
    return table;
}

} // namespace rdmascope
